//go:build proof

package report

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"edged/internal/event"
	"edged/internal/testkit/mosquitto"
	"edged/report/notice"
)

var homeAssistantPython = flag.String("home-assistant", "", "a Python that has Home Assistant; see make test-home-assistant")

const visitEntity, noticeEntity = "event.edged_porch_visit", "event.edged_porch_notice"

// view is what Home Assistant shows. Notified and Warnings begin anew with each start.
type view struct {
	Entities map[string]struct {
		State      string
		Attributes map[string]any
	}
	Registered, Warnings []string
	Images               map[string]string
	// Notified is the automation with the blueprint's defaults, and Picky the one with all its filters.
	Notified, Picky []notification
}

// notification has the picture that a phone would get if it asked now.
type notification struct{ Message, Tag, Picture string }

func (v view) mentions(name string) bool {
	return strings.Contains(strings.ToLower(fmt.Sprint(v.Entities, v.Registered, v.Images)), strings.ToLower(name))
}

func (v view) unavailable() (ids []string) {
	for id, e := range v.Entities {
		if e.State == "unavailable" {
			ids = append(ids, id)
		}
	}
	return ids
}

// house is a broker, a device and testdata/home_assistant.py.
type house struct {
	t      *testing.T
	broker *mosquitto.Broker
	device *rig
	births *mosquitto.Subscription
	dir    string

	process *exec.Cmd
	ask     io.WriteCloser
	answers *bufio.Reader
}

func (h *house) start() {
	_, port, _ := net.SplitHostPort(h.broker.Addr)
	h.process = exec.Command(*homeAssistantPython, "testdata/home_assistant.py", h.dir, fmt.Sprint(mosquitto.FreePort(h.t)), port)
	h.process.Stderr = os.Stderr
	h.ask, _ = h.process.StdinPipe()
	answers, _ := h.process.StdoutPipe()
	h.answers = bufio.NewReader(answers)
	if err := h.process.Start(); err != nil {
		h.t.Fatal(err)
	}
	h.view()
	h.awaitBirth()
}

func (h *house) awaitBirth() { h.births.WaitFor("", online) }

// stop also fails the test for any warning but that of a broker which went away.
func (h *house) stop() {
	if h.process == nil {
		return
	}
	defer func() { _, _, h.process = h.ask.Close(), h.process.Wait(), nil }()
	for _, warning := range h.view().Warnings {
		if !strings.Contains(warning, "MQTT server") && !strings.Contains(warning, "paho.mqtt.client:failed to receive on socket") {
			h.t.Errorf("Home Assistant warned: %s", warning)
		}
	}
}

func (h *house) view() view {
	_, _ = io.WriteString(h.ask, "\n")
	line, err := h.answers.ReadString('\n')
	if err != nil {
		h.t.Fatalf("Home Assistant has ended: %v", err)
	}
	return decode[view](h.t, line)
}

func (h *house) await(what string, holds func(view) bool) {
	h.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if v := h.view(); holds(v) {
			h.t.Log(what)
			return
		} else if time.Now().After(deadline) {
			h.t.Fatalf("never happened: %s; it shows %+v", what, v)
		}
	}
}

func (h *house) awaitAvailable() {
	h.t.Helper()
	h.await("everything is available", func(v view) bool { return len(v.Entities) > 0 && v.unavailable() == nil })
}

// arrive has someone come, and waits for the event, the picture and the notification.
func (h *house) arrive(person string) {
	h.t.Helper()
	name := h.device.people[person]
	e := h.device.show(h.device.eventOf(person))
	h.await(name+" arrives", func(v view) bool {
		return v.Entities[visitEntity].Attributes["id"] == e.ID && slices.Contains(v.Notified, notificationOf(e, name)) && v.Images["image.edged_porch_snapshot"] == pictureOf(e)
	})
}

func notificationOf(e event.Event, who string) notification {
	return notification{who + " is at camera " + e.Camera + ".", e.Visit, pictureOf(e)}
}

// turn uses one of the device's switches, and waits until Home Assistant shows the device's answer.
func (h *house) turn(key, state string) {
	h.t.Helper()
	id := "switch.edged_porch_" + key
	_, _ = fmt.Fprint(h.ask, "turn_", state, " ", id)
	h.await(key+" is "+state, func(v view) bool { return v.Entities[id].State == state })
}

// crowd has a visitor for each frame come at once.
func (h *house) crowd() {
	g, before := h.device, len(h.view().Notified)
	unclear := g.eventOf("")
	unclear.Type = event.Unclear
	want := []notification{notificationOf(g.show(g.eventOf("a1")), "Ada Lovelace"), notificationOf(g.show(unclear), "Someone")}
	for len(want) < frames {
		want = append(want, notificationOf(g.show(g.eventOf("")), "A stranger"))
	}
	h.await("each has one notification with their own picture", func(v view) bool { return slices.Equal(v.Notified[before:], want) })
}

// filter tries the automation that wants family at the front camera's gate or steps, while armed.
func (h *house) filter() {
	g := h.device
	come := func(camera, group string, zones ...string) event.Event {
		e := g.eventOf("a1")
		e.Camera, e.Groups, e.Zones = camera, []string{group}, zones
		g.show(e)
		h.await("the Notice entity has it", func(v view) bool { return v.Entities[noticeEntity].Attributes["id"] == e.ID })
		return e
	}
	come("back", "family", "gate")
	come("front", "staff", "gate")
	h.turn("armed", "off")
	come("front", "family", "gate")
	h.turn("armed", "on")
	late := come("front", "family", "street")
	for _, zone := range []string{"gate", "steps"} {
		late.Zones = append(late.Zones, zone)
		c := event.Change{
			Step: event.Entered, ID: late.ID + zone, Visit: late.Visit, Time: event.Now(), Camera: late.Camera,
			Decision: late.Type, Name: late.Name, Person: late.Person, Groups: late.Groups, Zone: zone, Zones: late.Zones,
		}
		g.Notify(notice.Of(event.News{Change: c}, g.device))
	}
	want := []notification{notificationOf(late, "Ada Lovelace"), notificationOf(come("front", "family", "steps"), "Ada Lovelace")}
	h.await("only two pass the filters", func(v view) bool { return slices.Equal(v.Picky, want) })
}

func (h *house) expectNotifications(n int) {
	h.t.Helper()
	time.Sleep(2 * settling)
	if got := h.view().Notified; len(got) != n {
		h.t.Errorf("want %d notifications since Home Assistant started, got %q", n, got)
	}
}

func (h *house) awaitGone(name string) {
	h.t.Helper()
	h.await("nothing shows "+name, func(v view) bool {
		return !v.mentions(name) && !v.mentions("_removed") && v.Entities[visitEntity].State != "unavailable"
	})
}

func TestRealHomeAssistant(t *testing.T) {
	if *homeAssistantPython == "" {
		t.Skip("run make test-home-assistant")
	}
	b := mosquitto.Start(t)
	g := newRig(t, b)
	g.settings.Commands, g.settings.Snapshots = true, true
	for _, name := range []string{"Cleo", "Esha", "Finn", "Gita", "Hugo"} {
		g.people["id"+name[:1]] = name
	}
	h := &house{t: t, broker: b, device: g, births: b.Subscribe("homeassistant/status"), dir: t.TempDir()}
	defer h.stop()

	t.Log("— discovery")
	g.start()
	h.start()
	shipped := dashboardEntities(t)
	delete(shipped, "binary_sensor.edged_porch_alerts_armed") // the switches take their places
	delete(shipped, "binary_sensor.edged_porch_paused")
	h.await("every entity exists", func(v view) bool {
		for id := range shipped {
			if _, ok := v.Entities[id]; !ok {
				return false
			}
		}
		return len(v.Entities) == len(shipped)+len(g.people)+len(g.state.Cameras)
	})
	h.awaitAvailable()
	h.arrive("b2")

	h.expectNotifications(1)

	t.Log("— a crowd, the blueprint's filters, and the pause")
	h.crowd()
	h.filter()
	h.turn("pause", "on")
	h.turn("pause", "off")

	t.Log("— restarts, with a visit that is still fresh")
	g.stop()
	h.await("the device is away", func(v view) bool { return v.Entities[noticeEntity].State == "unavailable" })
	g.start()
	h.awaitAvailable()
	if present := h.view().Entities["binary_sensor.edged_porch_ada_lovelace"].State; present != "on" {
		t.Errorf("after the restart, Ada's presence is %q", present)
	}
	b.Restart()
	h.awaitBirth()
	h.expectNotifications(1 + frames + 5)
	h.arrive("idC")
	h.stop()
	h.start()
	h.awaitAvailable()
	h.expectNotifications(0)

	t.Log("— the removal of someone else leaves the last visit")
	h.arrive("a1")
	g.remove("idC")
	h.awaitGone("Cleo")
	h.expectNotifications(1)
	if shown := h.view().Entities[visitEntity].Attributes["name"]; shown != "Ada Lovelace" {
		t.Errorf("the last visit is now of %v", shown)
	}

	t.Log("— a removal while all is up")
	g.remove("a1")
	h.awaitGone("Lovelace")

	t.Log("— while the device is down")
	h.arrive("idE")
	g.stop()
	g.remove("idE")
	g.start()
	h.awaitGone("Esha")

	t.Log("— while the broker is down")
	h.arrive("idF")
	b.Stop()
	g.remove("idF")
	b.Restart()
	h.awaitBirth()
	h.awaitGone("Finn")
	h.expectNotifications(3)

	t.Log("— while Home Assistant is down, and the device misses its start")
	h.arrive("idG")
	h.stop()
	g.remove("idG")
	eventually(t, "the list", func() bool { return b.Retained()["edged/porch/removed"] != "" })
	g.stop()
	h.start()
	if !h.view().mentions("Gita") {
		t.Error("Home Assistant did not miss the removal, so this shows nothing")
	}
	g.start()
	h.awaitGone("Gita")

	t.Log("— while Home Assistant is down")
	h.arrive("idH")
	h.stop()
	g.remove("idH")
	h.start()
	h.awaitGone("Hugo")
	h.expectNotifications(0)

	t.Log("— after a change of the device's name")
	g.stop()
	g.device = "gate"
	g.start()
	h.await("both devices show her", func(v view) bool { return v.mentions("edged_gate_zoe") && v.mentions("edged_porch_zoe") })
	g.remove("b2")
	h.await("neither does", func(v view) bool { return !v.mentions("zoe") && !v.mentions("Zoë") && !v.mentions("_removed") })
}
