package report

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"edged/internal/event"
	"edged/internal/testkit/mosquitto"
)

func TestEventsGoLiveInOrderAndAreNotRetained(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	live := b.Subscribe("edged/porch/event")
	g := newRig(t, b).start()
	var sent []event.Event
	for i := range 2 * batch {
		sent = append(sent, g.visit([]string{"a1", "", "b2"}[i%3]))
	}
	for i, want := range sent {
		if got := live.Next(); got.Payload != payload(want) || got.QoS != 1 {
			t.Fatalf("event %d is %+v, want %s at QoS 1", i, got, payload(want))
		}
	}
	g.stop()
	retained := b.Retained()
	if topics := mentions(retained, sent[len(sent)-1].ID); topics != nil {
		t.Errorf("an event is retained on %v", topics)
	}
	if status := retained["edged/porch/status"]; status != offline {
		t.Errorf("the status after stopping is %q", status)
	}
}

func TestLateEventsGoToTheBacklog(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	all := b.Subscribe("edged/porch/+")
	g := newRig(t, b)
	g.settings.BacklogAfter = 50 * time.Millisecond
	b.Stop()
	late := g.start().visit("a1")
	time.Sleep(2 * g.settings.BacklogAfter)
	b.Restart()
	if got := all.WaitFor("", late.ID); got.Topic != "edged/porch/backlog" {
		t.Fatalf("a late event came on %s", got.Topic)
	}
}

// Its time stamp says that it is fresh, as a wrong clock might.
func TestAnEventFromBeforeARestartIsNeverLive(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	all := b.Subscribe("edged/porch/+")
	b.Stop()
	g := newRig(t, b).start()
	old := g.visit("a1")
	g.stop()
	b.Restart()
	g.start()
	if got := all.WaitFor("", old.ID); got.Topic != "edged/porch/backlog" || got.Payload != payload(old) {
		t.Fatalf("got %+v, want %s on the backlog", got, payload(old))
	}
	last := decode[Summary](t, b.Retained()["edged/porch/state"]).LastPerson
	if last == nil || *last != (LastPerson{"Ada Lovelace", "a1", "front", old.Time}) {
		t.Errorf("the last person after a restart is %+v", last)
	}
}

func TestNoEventIsLostWhileTheBrokerRestarts(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	live := b.Subscribe("edged/porch/event")
	g := newRig(t, b).start()
	ids := make(chan string, 300)
	go func() {
		defer close(ids)
		for range cap(ids) {
			ids <- g.visit("a1").ID
			time.Sleep(5 * time.Millisecond)
		}
	}()
	for range 3 {
		eventually(t, "a connection", func() bool { return g.Health().Connected })
		b.Restart()
	}
	for id := range ids {
		live.WaitFor("", id)
	}
}

func TestOverflowIsCountedAndReported(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	all := b.Subscribe("edged/porch/+")
	b.Stop()
	g := newRig(t, b)
	g.settings.OutboxLimit = 2
	g.start()
	var sent []event.Event
	for range 5 {
		sent = append(sent, g.visit(""))
	}
	if h := g.Health(); h.Waiting != 2 || h.Dropped != 3 || g.logged("outbox is full") != 1 {
		t.Errorf("health is %+v, with %d warnings", h, g.logged("outbox is full"))
	}
	b.Restart()
	all.WaitFor("state", `"events_lost":3`)
	if got := all.WaitFor("event", ""); got.Payload != payload(sent[3]) {
		t.Errorf("the first survivor is %s, want %s", got.Payload, payload(sent[3]))
	}
}

func TestDrainSaysWhatIsUndeliveredAndWhy(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	b.Stop()
	g := newRig(t, b).start()
	g.visit("a1")
	g.visit("")
	eventually(t, "a failed attempt", func() bool { return g.Health().Problem != "" })
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if err := g.Drain(ctx); err == nil || !strings.Contains(err.Error(), "(2)") || !strings.Contains(err.Error(), "connection refused") {
		t.Fatalf("got %v", err)
	}
	if n := g.logged("connection refused"); n != 1 {
		t.Errorf("one cause was logged %d times", n)
	}
	b.Restart()
	g.drain()
}

func TestAPersonRemovedWhileStoppedLeavesNoTrace(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	backlog := b.Subscribe("edged/porch/backlog")
	g := newRig(t, b).start()
	g.visit("a1")
	g.drain()
	if topics := mentions(b.Retained(), "Lovelace"); len(topics) != 3 {
		t.Fatalf("before the removal she is on %v", topics)
	}
	b.Stop()
	g.visit("a1")
	stranger := g.visit("")
	g.stop()

	file, err := os.ReadFile(filepath.Join(g.dir, "outbox.db"))
	if err != nil || !bytes.Contains(file, []byte(stranger.ID)) || bytes.Contains(file, []byte("Lovelace")) {
		t.Fatalf("the outbox must hold the events and not the name (%v)", err)
	}
	delete(g.people, "a1")
	b.Restart()
	g.start()
	if got := backlog.Next(); got.Payload != payload(stranger) {
		t.Errorf("her waiting event was delivered: %s", got.Payload)
	}
	g.stop()
	if topics := tracesOfAda(b); len(topics) > 0 || g.storesAda(t) {
		t.Errorf("she is still on %v, or in the outbox", topics)
	}
}

func TestAnEventMayOvertakeTheNewsOfItsEnrolment(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	all := b.Subscribe("edged/porch/+")
	g := newRig(t, b).start()
	all.WaitFor("status", online)
	g.change(func() { g.people["c3"] = "Grace" })
	g.visit("c3")
	all.WaitFor("event", "Grace")
}

func TestNothingIsWrittenWhileIdleOrReconnecting(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	status := b.Subscribe("edged/porch/status")
	g := newRig(t, b).start()
	status.WaitFor("", online)
	g.visit("a1")
	g.stop()
	written := func() time.Time {
		info, err := os.Stat(filepath.Join(g.dir, "outbox.db"))
		if err != nil {
			t.Fatal(err)
		}
		return info.ModTime()
	}
	before := written()
	g.start()
	status.WaitFor("", online)
	b.Restart()
	status.WaitFor("", online)
	g.Seen("a1", "front")
	time.Sleep(1200 * time.Millisecond) // past a tick; only a stop stores the time of so recent a sighting
	if !written().Equal(before) {
		t.Fatal("the outbox was written to")
	}
}

func TestWithoutADiskEventsGoOnFromMemory(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	all := b.Subscribe("edged/porch/+")
	g := newRig(t, b)
	g.dir = filepath.Join(g.dir, "missing")
	e := g.start().visit("a1")
	all.WaitFor("state", "memory only")
	all.WaitFor("event", e.ID)
	if g.Health().DiskProblem == "" || g.logged("memory only") != 1 {
		t.Errorf("health is %+v, with %d errors logged", g.Health(), g.logged("memory only"))
	}
}
