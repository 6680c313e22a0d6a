package device

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"periph.io/x/conn/v3/gpio"
)

// retryWrite is how soon a failed write is repeated. A pin on an I²C expander can fail now and then.
const retryWrite = time.Second

// pattern is a stretch of activity on an output.
type pattern struct {
	// on and off alternate, beginning with on. With no off, the output is steady.
	on, off time.Duration
	length  time.Duration
}

// at says whether the output is active that long after the pattern began, and for how much longer.
func (p pattern) at(elapsed time.Duration) (active bool, left time.Duration) {
	left = p.length - elapsed
	if left <= 0 || p.off == 0 {
		return left > 0, left
	}
	phase := elapsed % (p.on + p.off)
	if phase < p.on {
		return true, min(left, p.on-phase)
	}
	return false, min(left, p.on+p.off-phase)
}

// output plays patterns on a pin, from a goroutine of its own. Each user of
// the pin has a slot, and the pin is active while any slot is: a short alert
// never cuts a long one off.
type output struct {
	name    string
	pin     Output
	idle    gpio.Level
	changed chan struct{}

	mu      sync.Mutex
	playing map[int]*playing
	failure error // of the last write
	settled bool  // idle, with nothing left to play
}

type playing struct {
	pattern
	// began is set when the pin first shows it, so that a busy machine cannot skip a short pulse.
	began time.Time
}

func newOutput(name string, pin Output, idle gpio.Level) *output {
	return &output{name: name, pin: pin, idle: idle, changed: make(chan struct{}, 1), playing: map[int]*playing{}, settled: true}
}

// play starts p in place of what the slot was playing.
func (o *output) play(slot int, p pattern) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.playing[slot], o.settled = &playing{pattern: p}, false
	o.wake()
}

// silence ends every pattern.
func (o *output) silence() {
	o.mu.Lock()
	defer o.mu.Unlock()
	clear(o.playing)
	o.wake()
}

func (o *output) wake() {
	select {
	case o.changed <- struct{}{}:
	default:
	}
}

func (o *output) isSettled() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.settled
}

// problem says why the last write failed, if it did.
func (o *output) problem() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.failure == nil {
		return ""
	}
	return o.failure.Error()
}

// run drives the pin until ctx ends, and leaves it idle.
func (o *output) run(ctx context.Context, log *slog.Logger) {
	for ctx.Err() == nil {
		var due <-chan time.Time
		if wait := o.step(log); wait > 0 {
			due = time.After(wait)
		}
		select {
		case <-ctx.Done():
		case <-o.changed:
		case <-due:
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.show(false, log)
}

// step shows the present level, and returns the time until it may change, or 0.
func (o *output) step(log *slog.Logger) (wait time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	now, anyActive := time.Now(), false
	for slot, p := range o.playing {
		if p.began.IsZero() {
			p.began = now
		}
		active, left := p.at(now.Sub(p.began))
		if left <= 0 {
			delete(o.playing, slot)
		} else if wait == 0 || left < wait {
			wait = left
		}
		anyActive = anyActive || active
	}
	o.show(anyActive, log)
	o.settled = len(o.playing) == 0
	// A pin that missed its return to idle would leave a siren on.
	if o.failure != nil && (wait == 0 || wait > retryWrite) {
		return retryWrite
	}
	return wait
}

// show writes the level. The caller holds o.mu.
func (o *output) show(active bool, log *slog.Logger) {
	err := o.pin.Out(o.idle != gpio.Level(active))
	if err != nil && o.failure == nil {
		log.Error("cannot drive a pin", "pin", o.name, "error", err)
	}
	o.failure = err
}
