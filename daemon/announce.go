package daemon

import (
	"errors"
	"fmt"
	"sync"
	"syscall"

	"edged/console/monitor"
	"edged/device"
	"edged/internal/event"
	"edged/visit"
)

// announcer is what announcing remembers.
type announcer struct {
	cooldown event.Cooldown

	output        sync.Mutex
	outputFailing bool
}

// announce tells everyone of a camera's decisions. The pins come first, because someone is waiting
// at the door, and the caller last, so that an event that was printed is already in the outbox.
func (d *daemon) announce(c *camera, outcomes []visit.Outcome) error {
	for _, outcome := range outcomes {
		e := d.eventOf(c, outcome)
		if e.Type != event.Unclear {
			d.panel.Alert(device.Visit{Known: e.Type == event.Known, Person: e.Person, Name: e.Name, Camera: e.Camera, Zones: e.Zones})
		}
		d.publish(e, outcome)
		d.monitor.Record(e, outcome)
		if err := d.handOver(e, outcome); err != nil {
			return err
		}
	}
	return nil
}

func (d *daemon) eventOf(c *camera, outcome visit.Outcome) event.Event {
	seen := monitor.FaceOf(outcome.Sighting)
	e := event.New(outcome.Match.Decision)
	e.Device, e.Camera, e.Visit, e.Frame, e.Zones, e.Model = d.Settings.Device, c.settings.Name, outcome.Visit, outcome.Frame, outcome.Zones, outcome.Model
	e.Score, e.Box, e.Yaw, e.Reason = seen.Score, seen.Box, seen.Yaw, seen.Reason
	if outcome.Match.Decision == event.Known {
		e.Name, e.Person = outcome.Match.Name, outcome.Match.Person
	}
	return e
}

// handOver gives an event to the caller. A live daemon outlasts an output that fails, as a log
// on a full disk does, unless its reader has gone for good.
func (d *daemon) handOver(e event.Event, outcome visit.Outcome) error {
	d.output.Lock()
	defer d.output.Unlock()
	err := d.OnEvent(e, outcome)
	if err != nil && (d.Replay != nil || errors.Is(err, syscall.EPIPE)) {
		return fmt.Errorf("cannot print an event: %w", err)
	}
	if err != nil && !d.outputFailing {
		d.Log.Error("cannot print events; recognition goes on", "error", err)
	}
	d.outputFailing = err != nil
	return nil
}
