package report

import (
	"strconv"
	"testing"
	"time"

	"edged/internal/event"
	"edged/internal/testkit/mosquitto"
)

func TestChangesAreLiveInOrderAndNotRetained(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	heard := b.Subscribe("edged/porch/visit")
	g := newRig(t, b).start()
	g.changes.mu.Lock()
	g.changes.waiting = append(g.changes.waiting, queued[event.Change]{event.Change{ID: "late"}, time.Now().Add(-2 * g.settings.BacklogAfter)})
	g.changes.mu.Unlock()
	for i := range 2 * batch {
		g.Tell(event.Change{Step: event.Entered, ID: strconv.Itoa(i), Zone: awkward})
	}
	for i := range 2 * batch {
		if got := decode[event.Change](t, heard.Next().Payload); got.ID != strconv.Itoa(i) || got.Zone != awkward {
			t.Fatalf("change %d is %+v", i, got)
		}
	}
	g.stop()
	if kept, ok := b.Retained()["edged/porch/visit"]; ok {
		t.Errorf("retained: %s", kept)
	}
}
