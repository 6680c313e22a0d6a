package daemon

import (
	"cmp"
	"context"
	"fmt"

	"edged/internal/event"
	"edged/report"
	"edged/report/notice"
)

func (d *daemon) startReporter(context.Context) (err error) {
	if d.Settings.MQTT.URL == "" {
		if d.Replay == nil { // there may have been a broker once
			d.followPeople(func() { report.ForgetRemoved(d.Settings.Data, d.reportedPeople(), d.Log) })
		}
		return nil
	}
	options := report.Options{
		Settings:  d.Settings.MQTT,
		Device:    d.Settings.Device,
		Version:   d.Version,
		DataDir:   cmp.Or(d.OutboxDir, d.Settings.Data),
		Log:       d.Log,
		Transient: d.OutboxDir != "",
		People:    d.reportedPeople,
		State:     d.reportedState,
		TestAlert: func() { d.logRefusal(d.panel.Test("")) },
		SetArmed:  func(armed bool) { d.logRefusal(d.panel.SetArmed(armed)) },
		SetPaused: func(paused bool) { d.logRefusal(d.setPaused(paused)) },
		Wake:      d.wake,
	}
	if d.updatesOn() {
		options.CheckUpdates, options.InstallUpdate = d.updater.CheckNow, d.updater.UpdateSoon
	}
	if d.reporter, err = report.New(options); err != nil {
		return err
	}
	d.parts.start("MQTT", neverFails(d.reporter.Run))
	if d.gallery != nil {
		d.followPeople(d.reporter.PeopleChanged)
	}
	return nil
}

func (d *daemon) logRefusal(err error) {
	if err != nil {
		d.Log.Error("cannot carry out an MQTT command", "error", err)
	}
}

// followPeople calls tell now and after each change to the gallery.
func (d *daemon) followPeople(tell func()) {
	d.parts.start("people", neverFails(func(ctx context.Context) {
		for ctx.Err() == nil {
			changed := d.gallery.Changed()
			tell()
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}))
}

func (d *daemon) reportedPeople() []report.Person {
	var people []report.Person
	for _, person := range d.people() {
		people = append(people, report.Person{ID: person.ID, Name: person.Name})
	}
	return people
}

func (d *daemon) reportedState() report.State {
	model := d.index().Model()
	state := report.State{Armed: d.panel.Armed(), Paused: d.paused() != "", Model: model.ID(), ModelVersion: model.Version(), Temperature: temperature(), Problems: d.problems()}
	for _, c := range d.cameras {
		health := c.health()
		state.Cameras = append(state.Cameras, report.Camera{Name: c.settings.Name, Online: works(health), Problem: health.Problem})
	}
	if d.updatesOn() {
		state.Update = new(d.updater.Status())
	}
	return state
}

// brokerReceiver tells the broker of every change, and of the events and notices that the cooldowns let through.
type brokerReceiver struct {
	*daemon

	// Cameras are kept apart, so that an automation for the back door still fires for someone who passed the front.
	// For notices, so are zones.
	events, notices *event.Cooldown
	patience        *notice.Patience
}

func (d *daemon) newBrokerReceiver() *brokerReceiver {
	r := &brokerReceiver{daemon: d, events: event.NewCooldown(d.Settings.MQTT.Cooldown), notices: event.NewCooldown(d.Settings.MQTT.Cooldown)}
	r.patience = notice.NewPatience(notice.Wait, r.notify)
	d.followRemovals(func(map[string]bool) { r.patience.DropPictures() })
	return r
}

func (d *brokerReceiver) Receive(n event.News) {
	if n.Event != nil && n.Person != "" {
		d.notePresent(n.Person, n.Camera)
	}
	d.reporter.Tell(n.Change)
	if n.Event != nil && passes(d.events, n) {
		d.snapshot(n)
		d.reporter.Publish(*n.Event)
	}
	d.patience.Receive(n)
}

func (d *brokerReceiver) notify(n event.News) {
	if notice.Due(n) && passes(d.notices, n, n.Zones...) {
		d.snapshot(n)
		d.reporter.Notify(notice.Of(n, d.Settings.Device))
	}
}

// passes is true of all who have no name, since the next stranger may be another one.
func passes(cooldown *event.Cooldown, n event.News, zones ...string) bool {
	return n.Person == "" || cooldown.Allow(fmt.Sprintf("%s %q %q", n.Person, n.Camera, zones), n.At)
}

func (d *brokerReceiver) snapshot(n event.News) {
	if d.Settings.MQTT.Snapshots {
		d.reporter.Snapshot(n.Change, notice.Snapshot(n.Crop))
	}
}

// notePresence keeps people present for as long as they stay in view.
func (d *daemon) notePresence(c *camera, watcher observer) {
	if d.reporter == nil {
		return
	}
	for _, seen := range watcher.Sightings() {
		if seen.Match.Decision == event.Known {
			d.notePresent(seen.Match.Person, c.settings.Name)
		}
	}
}

func (d *daemon) notePresent(person, camera string) {
	d.reporter.Seen(person, camera)
	if d.fleet != nil {
		d.fleet.Seen(person, camera)
	}
}
