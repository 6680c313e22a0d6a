package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"edged/configs"
	"edged/console/api"
	"edged/gallery"
	"edged/internal/area"
	"edged/internal/event"
	"edged/internal/people"
	"edged/internal/testkit/mosquitto"
	"edged/internal/testkit/testmodel"
)

func TestFromCameraFileToBrokerAndPins(t *testing.T) {
	broker := mosquitto.Start(t)
	heard := broker.Subscribe("edged/porch/#")
	r := newRig(t, t.TempDir())
	r.Settings.MQTT.URL, r.Settings.MQTT.BacklogAfter, r.Settings.MQTT.Snapshots = configs.URL(broker.URL), time.Hour, true
	r.Settings.GPIO.Rules[0].Cooldown = time.Hour
	r.film(people.Ada, people.Finn, people.Ada)
	video := filepath.Join(t.TempDir(), "door.mp4")
	frames := filepath.Join(r.Settings.Cameras[0].Source.Reveal(), "%04d.jpg")
	if output, err := exec.Command("ffmpeg", "-r", "10", "-i", frames, "-preset", "ultrafast", video).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	r.Settings.Cameras[0].Source = configs.URL(video)

	printed := r.replay()
	var said []string
	for _, e := range printed {
		said = append(said, string(e.Type)+" "+e.Name)
	}
	if want := []string{"known Ada", "unknown ", "known Ada"}; !slices.Equal(said, want) {
		t.Fatalf("printed %q, want %q", said, want)
	}

	// Ada comes back within the cooldown, so the broker and the chime hear of her once.
	heard.WaitFor("/status", "offline")
	var published []string
	snapshots, decided := 0, 0
	for _, message := range heard.All() {
		if message.Topic == "edged/porch/event" {
			var e event.Event
			must(t, json.Unmarshal([]byte(message.Payload), &e))
			published = append(published, e.ID)
		}
		if message.Topic == "edged/porch/visit" && strings.Contains(message.Payload, `"decided"`) {
			decided++
		}
		if strings.HasPrefix(message.Payload, "\xff\xd8") {
			snapshots++
		}
	}
	if want := []string{printed[0].ID, printed[1].ID}; !slices.Equal(published, want) || snapshots == 0 {
		t.Errorf("the broker got %v and %d snapshots, want %v with snapshots", published, snapshots, want)
	}
	if decided != len(printed) {
		t.Errorf("the cooldown left %d of %d decided changes", decided, len(printed))
	}
	if got := r.pins.Levels(chime); !slices.Equal(got, []bool{false, true, false}) {
		t.Errorf("the chime went %v", got)
	}
	if got := r.pins.Levels(siren); !slices.Equal(got, []bool{true, false, true}) {
		t.Errorf("the active-low siren went %v", got)
	}
}

func TestPinsWorkWithoutTheBrokerAndTheOutput(t *testing.T) {
	broker := mosquitto.Start(t)
	broker.Stop()
	r := newRig(t, t.TempDir())
	r.Settings.MQTT.URL = configs.URL(broker.URL)
	r.OnNews = func(event.News) error { return syscall.ENOSPC }
	r.film(people.Ada)
	r.start()
	r.await("the chime", func() bool { return len(r.pins.Levels(chime)) >= 3 })
	var status api.Status
	r.await("the event in the outbox", func() bool {
		r.call(http.MethodGet, "/api/system", nil, &status)
		return status.Broker.Waiting > 0
	})
	if status.Broker.Connected {
		t.Error("the broker counts as connected")
	}
}

func TestDrawnZonesAndDisarmingSurviveARestart(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.Settings.Cameras[0].Source = "/dev/video-none"
	stop := r.start()
	whole := area.Polygon{{0, 0}, {1, 0}, {1, 1}, {0, 1}}
	if got := r.call(http.MethodPut, "/api/cameras/camera/areas", area.Set{Masks: []area.Polygon{whole[:2]}}, nil); got/100 != 4 {
		t.Errorf("a mask of two corners gave status %d", got)
	}
	for path, body := range map[string]any{
		"/api/cameras/camera/areas": area.Set{Zones: []area.Zone{{Name: "path", Polygon: whole}}},
		"/api/armed":                api.Arming{Armed: new(false)},
	} {
		if got := r.call(http.MethodPut, path, body, nil); got/100 != 2 {
			t.Fatalf("%s gave status %d", path, got)
		}
	}
	stop()

	r.film(people.Ada)
	if events := r.replay(); len(events) != 1 || !slices.Equal(events[0].Zones, []string{"path"}) {
		t.Errorf("got %+v, want one event in the drawn zone", events)
	}
	if got := r.pins.Levels(chime); slices.Contains(got, true) {
		t.Errorf("the disarmed chime went %v", got)
	}

	// Editing the settings afterwards is the newer word.
	r.Settings.Cameras[0].Masks = []area.Polygon{whole}
	if events := r.replay(); len(events) != 0 {
		t.Errorf("got %+v behind a mask", events)
	}
}

func TestTheTestButtonsReachThePins(t *testing.T) {
	broker := mosquitto.Start(t)
	heard := broker.Subscribe("edged/porch/status")
	r := newRig(t, t.TempDir())
	r.Settings.MQTT.URL, r.Settings.MQTT.Commands = configs.URL(broker.URL), true
	r.film()
	r.start()
	r.call(http.MethodPost, "/api/pins/"+chime+"/test", nil, nil)
	r.await("the chime", func() bool { return len(r.pins.Levels(chime)) == 3 })
	heard.WaitFor("status", "online")
	broker.Publish("edged/porch/command", "test", false)
	r.await("the siren", func() bool { return len(r.pins.Levels(siren)) == 3 })
}

func TestARuleThatCannotMatchIsPointedOut(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.Settings.Cameras[0].Source = "/dev/video-none"
	r.Settings.GPIO.Rules[0].People, r.Settings.GPIO.Rules[0].Zones = []string{"ada", "Bne"}, []string{"steps"}
	r.start()
	var status api.Status
	r.call(http.MethodGet, "/api/system", nil, &status)
	if len(status.Warnings) != 2 || !strings.Contains(status.Warnings[0], "name 2 under people") || strings.Contains(status.Warnings[0], "Bne") || !strings.Contains(status.Warnings[1], `"steps"`) {
		t.Errorf("the warnings are %q", status.Warnings)
	}
}

func TestNothingIsWrittenWhileIdle(t *testing.T) {
	broker := mosquitto.Start(t)
	heard := broker.Subscribe("edged/porch/status")
	r := newRig(t, t.TempDir())
	r.Settings.MQTT.URL = configs.URL(broker.URL)
	r.film()
	r.start()
	heard.WaitFor("status", "online")

	written := func() map[string]time.Time {
		times := map[string]time.Time{}
		must(t, filepath.Walk(r.Settings.Data, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				times[path] = info.ModTime()
			}
			return err
		}))
		return times
	}
	// The first connection is noted on disk. After that, a span longer than any of the parts' chores must be quiet.
	for attempt := 1; ; attempt++ {
		before := written()
		time.Sleep(2500 * time.Millisecond)
		r.call(http.MethodGet, "/metrics", nil, nil)
		if after := written(); maps.Equal(before, after) {
			return
		} else if attempt == 3 {
			t.Fatalf("the data folder went from\n%v\nto\n%v", before, after)
		}
	}
}

func TestAnImportIsFinishedAfterItsCallerHasLeft(t *testing.T) {
	from, err := gallery.Open(gallery.Options{Dir: newRig(t, t.TempDir()).Settings.Data})
	must(t, err)
	var backup bytes.Buffer
	must(t, errors.Join(from.Export(t.Context(), &backup), from.Close()))

	d := &daemon{Options: Options{Log: slog.New(slog.DiscardHandler)}, lasting: &lasting{}}
	d.gallery, err = gallery.Open(gallery.Options{Dir: t.TempDir(), Model: testmodel.Load(t)})
	must(t, err)
	defer d.gallery.Close()
	r, running := &rig{t: t}, &lifecycle{base: context.Background(), quit: func() {}}
	running.start("rebuild", neverFails(d.tendGallery))
	defer func() { must(t, running.stop()) }()

	_, err = d.gallery.Import(t.Context(), &backup, gallery.ImportOptions{})
	must(t, err)
	r.await("the templates", func() bool { s := d.gallery.Status(); return s.People == 1 && s.Pending == 0 })
}
