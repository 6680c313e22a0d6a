package report

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"edged/internal/testkit/mosquitto"
	"edged/report/outbox"
)

func TestPresenceSurvivesARestart(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	g := newRig(t, b)
	g.settings.PresenceHold = time.Hour
	g.start().visit("a1")
	eventually(t, "it is stored without a clean stop", func() bool { return len(g.outbox.Present()) == 1 })
	g.drain()
	g.stop()

	hers := b.Subscribe("edged/porch/person/a1")
	g.start().visit("")
	g.drain()
	g.stop()
	hers.Next() // what was retained
	if said := hers.Next().Payload; !strings.Contains(said, `"present":true,"camera":"front"`) {
		t.Errorf("the first word after the restart was %s", said)
	}
}

func TestAStoredStayEndsOnTimeWhateverTheClockDid(t *testing.T) {
	t.Parallel()
	g := newRig(t, mosquitto.Start(t))
	g.settings.PresenceHold = time.Hour
	box := outbox.Open(outboxPath(g.dir), 1, slog.New(slog.DiscardHandler))
	box.SetPresent(map[string]outbox.Sighting{"a1": {Time: time.Now().Add(-2 * time.Hour)}, "b2": {Time: time.Now().Add(1000 * time.Hour)}})
	box.Close()
	g.start()
	if present := g.presence.present(time.Now()); len(present) != 1 || time.Until(present["b2"].lastSeen) > 0 {
		t.Errorf("present: %v", present)
	}
}

func TestCommandsPauseAndWake(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	all := b.Subscribe("edged/porch/#")
	g := newRig(t, b)
	g.settings.Commands = true
	g.start()
	all.WaitFor("status", online)
	for _, command := range []string{"wake", "waken", "WAKE  Back door\n", "pause"} {
		b.Publish("edged/porch/command", command, false)
	}
	all.WaitFor("state", `"paused":true`)
	b.Publish("edged/porch/command", "resume", false)
	all.WaitFor("state", `"paused":false`)
	if got := g.called(); got != "wake() wake(back door)" {
		t.Errorf("called %q", got)
	}
}
