package daemon

import (
	"context"
	"slices"
	"sync"
	"time"

	"edged/capture"
	"edged/console/api"
	"edged/internal/names"
)

// attention decides which cameras look: none during a pause, and otherwise those that are awake.
type attention struct {
	pause *capture.Pause // nil in a replay, which looks at what it is given

	attentionMu sync.Mutex
	pausedBy    capture.PausedBy
	sensorIdle  bool
	wokenUntil  map[*camera]time.Time
}

// startAttention comes before any camera runs, so that a restart during a pause sees nothing.
func (d *daemon) startAttention(context.Context) error {
	if d.Replay != nil {
		return nil
	}
	d.pause, d.wokenUntil = capture.OpenPause(d.Settings.Data, d.Settings.Pause), map[*camera]time.Time{}
	d.attend()
	d.parts.start("pause", neverFails(func(ctx context.Context) {
		// No timer would follow a clock that is set, as a Pi's is some time after it boots.
		for tick := time.Tick(time.Second); ctx.Err() == nil; d.attend() {
			select {
			case <-tick:
			case <-ctx.Done():
			}
		}
	}))
	return nil
}

func (d *daemon) attend() {
	if d.pause == nil {
		return
	}
	d.attentionMu.Lock()
	defer d.attentionMu.Unlock()
	now := time.Now()
	by := d.pause.At(now)
	if by != "" && by != d.pausedBy {
		d.Log.Info("paused", "by", by)
	} else if by != d.pausedBy {
		d.Log.Info("looking again")
	}
	d.pausedBy = by
	hasSensor := d.Settings.GPIO.Input.Wakes()
	for _, c := range d.cameras {
		if c.inbox != nil {
			c.inbox.SetPaused(by != "")
			continue
		}
		awake := hasSensor && !d.sensorIdle || !hasSensor && !c.settings.OnDemand || now.Before(d.wokenUntil[c])
		c.live.SetAwake(awake && by == "")
	}
}

func (d *daemon) paused() capture.PausedBy {
	d.attentionMu.Lock()
	defer d.attentionMu.Unlock()
	return d.pausedBy
}

func (d *daemon) setPaused(paused bool) error {
	if d.pause == nil {
		return &api.Error{Code: api.CodeConflict, Message: "a replay cannot be paused"}
	}
	return d.pause.Set(paused, time.Now(), d.attend)
}

// setAwake follows the motion sensor.
func (d *daemon) setAwake(awake bool) {
	d.attentionMu.Lock()
	d.sensorIdle = !awake
	d.attentionMu.Unlock()
	d.attend()
}

// wake does for one camera, or for all if name is empty, what a moment of motion does.
func (d *daemon) wake(name string) {
	woken := slices.DeleteFunc(slices.Clone(d.cameras), func(c *camera) bool {
		return c.live == nil || name != "" && !names.Same(name, c.settings.Name)
	})
	if len(woken) == 0 {
		d.Log.Warn("ignored the command to wake: there is no such camera, or it is one that does not sleep")
	}
	d.attentionMu.Lock()
	for _, c := range woken {
		d.wokenUntil[c] = time.Now().Add(d.Settings.GPIO.Input.Hold)
	}
	d.attentionMu.Unlock()
	d.attend()
}

func (c controls) SetPaused(_ context.Context, paused bool) error { return c.setPaused(paused) }
