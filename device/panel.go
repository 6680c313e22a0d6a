package device

import (
	"context"
	"log/slog"
	"math"
	"sync"
	"time"

	"edged/configs"
)

// PanelOptions describe a [Panel].
type PanelOptions struct {
	GPIO configs.GPIO
	Pins Pins
	// DataDir is where the armed state is kept.
	DataDir string
	Log     *slog.Logger
	// OnWake, if set, is told when a motion sensor wakes the cameras or lets them sleep. They start awake.
	OnWake func(awake bool)
}

// Panel owns the configured pins and the armed state. It needs no network.
// Its methods are safe for concurrent use.
type Panel struct {
	options PanelOptions
	wiring  *wiring

	saving sync.Mutex // orders changes of the armed state on disk; taken before mu

	mu      sync.Mutex
	state   armedState
	healthy bool
}

// OpenPanel takes the configured pins, with every output idle. Run must follow, to release them.
// With no pins configured it touches no device.
func OpenPanel(o PanelOptions) (*Panel, error) {
	w, err := wire(o.GPIO, o.Pins)
	if err != nil {
		w.release()
		return nil, err
	}
	p := &Panel{options: o, wiring: w}
	if p.state, err = loadArmedState(o.DataDir); err != nil {
		o.Log.Warn("the alerts are armed, because their saved state cannot be read", "error", err)
	}
	if o.GPIO.Input.Action == "arm" && w.input != nil {
		p.switchAt(p.inputActive())
	}
	p.showStatus()
	return p, nil
}

// Run drives the pins until ctx ends. When it returns they are idle and released.
func (p *Panel) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, out := range p.wiring.outputs {
		running.Go(func() { out.run(ctx, p.options.Log) })
	}
	if p.wiring.input != nil {
		running.Go(func() { p.followInput(ctx) })
	}
	<-ctx.Done()
	running.Wait()
	p.wiring.release()
}

// Drain waits until the alerts that have begun are over, or until ctx ends.
func (p *Panel) Drain(ctx context.Context) {
	for _, r := range p.wiring.rules {
		for ctx.Err() == nil && !r.output.isSettled() {
			time.Sleep(10 * time.Millisecond)
		}
	}
}

// SetHealthy tells the status LED whether everything works. At first it does not.
func (p *Panel) SetHealthy(healthy bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.healthy != healthy {
		p.healthy = healthy
		p.showStatus()
	}
}

// showStatus sets the LED: fast blinking for trouble, a short flash every two
// seconds while disarmed, and otherwise steady. The caller holds p.mu.
func (p *Panel) showStatus() {
	if p.wiring.led == nil {
		return
	}
	status := pattern{length: math.MaxInt64}
	switch {
	case !p.healthy:
		status.on, status.off = 250*time.Millisecond, 250*time.Millisecond
	case !p.state.Armed:
		status.on, status.off = 100*time.Millisecond, 1900*time.Millisecond
	}
	p.wiring.led.play(0, status)
}
