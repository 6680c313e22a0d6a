package daemon

import (
	"context"
	"time"

	"edged/gallery"
	"edged/internal/event"
)

// expiryInterval is a poll rather than a timer, because the clock may be set at any moment.
const expiryInterval = 2 * time.Second

func (d *daemon) expirePeople(ctx context.Context) {
	for failing := false; ctx.Err() == nil; {
		erased, err := expire(d.gallery, time.Now(), event.ClockSynced())
		if err != nil && !failing {
			d.Log.Error("cannot erase people whose end date has come", "error", err)
		} else if err == nil && erased > 0 {
			d.Log.Info("erased people whose end date has come", "people", erased)
		}
		failing = err != nil
		select {
		case <-time.After(expiryInterval):
		case <-ctx.Done():
		}
	}
}

// expire erases people at their end dates. A clock that nothing vouches for may be years ahead, and erases nobody.
func expire(g *gallery.Gallery, now time.Time, synced bool) (erased int, err error) {
	if !synced {
		return 0, nil
	}
	return g.Expire(now)
}

// expiryProblems tells of end dates that the clock holds up.
func (d *daemon) expiryProblems() []string {
	if event.ClockSynced() || len(d.gallery.Due(time.Now())) == 0 {
		return nil
	}
	return []string{"someone's end date seems to have passed, but they are kept until a time service has set the clock"}
}
