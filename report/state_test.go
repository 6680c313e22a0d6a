package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"edged/internal/testkit/mosquitto"
	"edged/internal/update"
)

func TestRetainedStateFollowsTheDevice(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	all := b.Subscribe("edged/#")
	g := newRig(t, b).start()
	all.WaitFor("event", g.visit("b2").ID)
	retained := b.Retained()
	s := decode[Summary](t, retained["edged/porch/state"])
	if !s.Armed || s.ModelVersion != 3 || *s.Temperature != 51 || !slices.Equal(s.Present, []string{awkward}) || s.LastPerson.Name != awkward {
		t.Errorf("the state is %s", retained["edged/porch/state"])
	}
	for topic, want := range map[string]string{
		"edged/porch/status":       online,
		"edged/porch/person/a1":    `{"name":"Ada Lovelace","present":false,"camera":""}`,
		"edged/porch/camera/front": `{"name":"front","online":true,"problem":""}`,
		"edged/porch/update":       `{"installed_version":"3","latest_version":"3","release_summary":"","in_progress":false,"update_percentage":null}`,
	} {
		if retained[topic] != want {
			t.Errorf("%s holds %s, want %s", topic, retained[topic], want)
		}
	}
	for topic := range retained {
		if strings.Contains(topic, "Zo") || strings.Contains(topic, "Ada") || strings.Contains(topic, "yard") {
			t.Errorf("a name is in the topic %s", topic)
		}
	}

	g.change(func() {
		g.state.Cameras = []Camera{{Name: "front", Problem: "unplugged"}}
		g.state.Update = &update.Status{State: update.StateDownloading, Installed: 3, Latest: 4, Percent: 40}
	})
	all.WaitFor("update", `"latest_version":"4","release_summary":"","in_progress":true,"update_percentage":40`)
	g.stop()
	retained = b.Retained()
	if topics := mentions(retained, "yard"); topics != nil || !strings.Contains(retained["edged/porch/camera/front"], "unplugged") {
		t.Errorf("a camera that is gone is on %v; the other has %s", topics, retained["edged/porch/camera/front"])
	}
}

func TestPresenceEndsAfterTheHoldTime(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	ada := b.Subscribe("edged/porch/person/a1")
	g := newRig(t, b)
	g.settings.PresenceHold = 2 * time.Second
	g.start()
	ada.WaitFor("", `"present":false`)
	g.Seen("a1", "front")
	ada.WaitFor("", `"present":true,"camera":"front"`)
	ada.WaitFor("", `"present":false`)
}

func TestEachSightingProlongsPresence(t *testing.T) {
	p := presence{hold: time.Minute, stays: map[string]stay{}}
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	if !p.see("a1", "front", at(0)) || p.see("a1", "back", at(50)) {
		t.Error("only the first sighting is an arrival")
	}
	if p.present(at(109))["a1"].camera != "front" || len(p.present(at(110))) != 0 {
		t.Error("presence must end one hold time after the last sighting")
	}
}

func TestRenamingAndRemovingReachTheBroker(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	g := newRig(t, b).start()
	g.visit("a1")
	g.drain()
	g.change(func() { g.people["a1"] = "Ada King" })
	g.PeopleChanged()
	eventually(t, "the new name alone", func() bool {
		retained := b.Retained()
		return mentions(retained, "Lovelace") == nil && len(mentions(retained, "Ada King")) == 3
	})
	g.change(func() { delete(g.people, "a1") })
	g.PeopleChanged()
	g.awaitNoTrace(t, b)
}

// A cloned SD card has the original's ledger, and another device name.
func TestACloneLeavesTheOriginalsTopicsAlone(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	g := newRig(t, b)
	for _, g.device = range []string{"porch", "gate"} {
		g.start().visit("")
		g.drain()
		g.stop()
	}
	if retained := b.Retained(); retained["edged/porch/person/a1"] == "" || retained["edged/gate/person/a1"] == "" {
		t.Fatalf("she is only on %v", mentions(retained, "a1"))
	}
}

func TestALargeGalleryDoesNotHoldUpEvents(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	all := b.Subscribe("edged/porch/#")
	g := newRig(t, b)
	for i := range 1000 {
		g.people[fmt.Sprintf("%016x", i)] = fmt.Sprint("Person ", i)
	}
	e := g.start().visit("a1")
	all.WaitFor("event", e.ID)
	all.WaitFor("", "Person") // so the event did not wait for them all
	eventually(t, "everyone's state", func() bool { return len(all.All()) > 1002 })
}

func BenchmarkFirstConnectionWith10000People(b *testing.B) {
	for b.Loop() {
		g := newRig(b, mosquitto.Start(b))
		for i := range 10_000 {
			g.people[fmt.Sprintf("%016x", i)] = fmt.Sprint("Person ", i)
		}
		g.start().visit("a1")
		g.drain()
		g.stop() // which sends the rest
	}
}

func BenchmarkEventToAcknowledgement(b *testing.B) {
	g := newRig(b, mosquitto.Start(b)).start()
	for b.Loop() {
		for g.visit("a1"); g.Health().Waiting > 0; {
			time.Sleep(10 * time.Microsecond)
		}
	}
}
