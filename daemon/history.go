package daemon

import (
	"context"

	"edged/history"
	"edged/internal/area"
	"edged/internal/picture"
)

// startHistory follows the gallery even in a replay that records nothing, whose console may erase someone.
func (d *daemon) startHistory(context.Context) error {
	if d.gallery == nil {
		return nil
	}
	options := history.Options{Dir: d.Settings.Data, Gallery: d.gallery, Log: d.Log}
	// Without the console's settings, a shorter keep from the file would erase visits, or one that is off would be on.
	if (d.Replay == nil || d.Record) && d.layers.Load().Problem() == "" {
		options.Record = &d.Settings.History
	}
	d.history = history.New(options)
	d.parts.onStop(func() error {
		if err := d.history.Close(); err != nil || !d.Record {
			return err
		}
		return d.history.Problem() // A recording that failed must not pass for a finished one.
	})
	d.parts.start("history", neverFails(d.history.Run))
	d.followPeople(func() { d.monitor.Visits.FollowGallery(d.gallery.Fate) })
	return nil
}

// showHistory offers the frame on which a camera's latest changes fell.
func (d *daemon) showHistory(c *camera, frame *picture.Picture) {
	if d.history != nil {
		d.history.Observed(c.settings.Name, frame, func() area.Set { return d.optionsOf(c).Areas })
	}
}
