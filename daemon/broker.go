package daemon

import (
	"cmp"
	"context"

	"edged/internal/event"
	"edged/internal/picture"
	"edged/report"
	"edged/visit"
)

// A snapshot is the face as seen beside its frontal view.
const snapshotHeight, snapshotQuality = 256, 85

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
	d.parts.start("MQTT", neverFails(func(ctx context.Context) {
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
	state := report.State{Armed: d.panel.Armed(), Model: model.ID(), ModelVersion: model.Version(), Temperature: temperature(), Problems: d.problems()}
	for _, c := range d.cameras {
		health := c.health()
		state.Cameras = append(state.Cameras, report.Camera{Name: c.settings.Name, Online: works(health), Problem: health.Problem})
	}
	if d.updatesOn() {
		state.Update = new(d.updater.Status())
	}
	return state
}

// brokerReceiver tells the broker of every change, and of the events that the cooldown lets through.
type brokerReceiver struct {
	*daemon

	// Cameras are kept apart, so that an automation for the back door still fires for someone who passed the front.
	cooldown *event.Cooldown
}

func (d brokerReceiver) Receive(n event.News) {
	if n.Event != nil && n.Person != "" {
		d.reporter.Seen(n.Person, n.Camera)
	}
	d.reporter.Tell(n.Change)
	// An event that names nobody always passes, since the next stranger may be another one.
	if n.Event == nil || n.Person != "" && !d.cooldown.Allow(n.Person+"/"+n.Camera, n.At) {
		return
	}
	if d.Settings.MQTT.Snapshots && n.Crop != nil {
		pictures := []*picture.Picture{n.Crop}
		if frontal, err := d.index().Model().FrontalizeCrop(n.Crop); err == nil {
			pictures = append(pictures, frontal)
		}
		if jpeg, err := picture.SideBySide(snapshotHeight, pictures...).JPEG(snapshotQuality); err == nil {
			d.reporter.Snapshot(jpeg)
		}
	}
	d.reporter.Publish(*n.Event)
}

// notePresence keeps people present for as long as they stay in view.
func (d *daemon) notePresence(c *camera, watcher *visit.Watcher) {
	if d.reporter == nil {
		return
	}
	for _, seen := range watcher.Sightings() {
		if seen.Match.Decision == event.Known {
			d.reporter.Seen(seen.Match.Person, c.settings.Name)
		}
	}
}
