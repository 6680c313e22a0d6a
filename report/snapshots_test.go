package report

import (
	"slices"
	"strings"
	"testing"

	"edged/internal/event"
	"edged/internal/testkit/mosquitto"
)

func TestSnapshotsLeaveOnlyWhenTurnedOn(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	all := b.Subscribe("#")
	g := newRig(t, b).start()
	g.show(g.eventOf(""))
	all.WaitFor("event", g.visit("").ID)
	if slices.ContainsFunc(all.All(), func(m mosquitto.Message) bool { return strings.Contains(m.Payload, "a picture") }) {
		t.Error("a picture left")
	}
}

func TestPeopleWhoComeTogetherEachHaveTheirOwnSnapshot(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	all := b.Subscribe("#")
	g := newRig(t, b)
	g.settings.Snapshots = true
	g.start()
	crowd := map[string]event.Event{}
	for _, person := range []string{"a1", "", "b2", ""} {
		e := g.show(g.eventOf(person))
		crowd[e.ID] = e
	}
	g.drain()
	g.stop()
	all.WaitFor("status", offline)

	latest, seen := map[string]string{}, 0
	framed := func(e event.Event) bool {
		for i := range frames {
			if strings.Contains(latest[g.topics.frameLabel(i)], e.Visit) {
				return latest[g.topics.frame(i)] == pictureOf(e)
			}
		}
		return false
	}
	for _, m := range all.All() {
		if latest[m.Topic] = m.Payload; m.Topic == g.topics.event() || m.Topic == g.topics.notice() {
			e := crowd[decode[event.Event](t, m.Payload).ID]
			if seen++; !framed(e) || m.Topic == g.topics.event() && latest[g.topics.snapshot()] != pictureOf(e) {
				t.Errorf("%s came without %s", m.Topic, pictureOf(e))
			}
		}
	}
	for _, e := range crowd {
		if !framed(e) {
			t.Errorf("%s was overwritten", pictureOf(e))
		}
	}
	if kept := mentions(b.Retained(), "a picture"); seen < 2*len(crowd) || kept != nil {
		t.Errorf("%d events and notices came; pictures are retained on %v", seen, kept)
	}
}

func TestARemovalReachesPicturesAndNoticesThatWait(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	g := newRig(t, b)
	g.settings.Snapshots = true
	g.start().visit("a1")
	g.drain()
	b.Stop()
	eventually(t, "the broker is missed", func() bool { return !g.Health().Connected })
	g.show(g.eventOf("a1"))
	g.show(g.eventOf(""))
	g.remove("a1")
	eventually(t, "only the stranger's notice waits", func() bool { return len(g.notices.peek()) == 1 && len(g.snapshots.peek()) == 0 })
}
