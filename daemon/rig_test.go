package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"edged/capture"
	"edged/configs"
	"edged/console/access"
	"edged/device/devicetest"
	"edged/gallery"
	"edged/inference/pack"
	"edged/internal/event"
	"edged/internal/people"
	"edged/internal/testkit/footage"
	"edged/internal/testkit/testmodel"
	"edged/ota"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	chime = "GPIO17" // rings for anyone known
	siren = "GPIO27" // active low, for strangers

	patience = 3 * time.Minute // enough for the race detector on a busy machine
)

// rig is a device with Ada enrolled, recording pins and no camera yet.
type rig struct {
	Options

	t      *testing.T
	pins   *devicetest.Pins
	events chan event.Event
}

func newRig(t *testing.T, dataDir string) *rig {
	t.Helper()
	store, err := gallery.Open(gallery.Options{Dir: dataDir, Model: testmodel.Load(t)})
	must(t, err)
	_, err = store.Enroll(t.Context(), gallery.Enrolment{Name: "Ada", Photo: people.Ada.Picture(people.Front)})
	must(t, err)
	must(t, store.Close())

	settings := configs.Default()
	settings.Device, settings.Data, settings.Console.Listen = "porch", dataDir, ""
	settings.Recognition.PictureCheck = false // the films are made of photos
	known, unknown := configs.DefaultRule(), configs.DefaultRule()
	known.On, known.Pin, known.Duration = "known", chime, 20*time.Millisecond
	unknown.On, unknown.Pin, unknown.Duration, unknown.ActiveLow = "unknown", siren, 20*time.Millisecond, true
	settings.GPIO.Rules = []configs.Rule{known, unknown}

	log, networks := slog.New(slog.NewTextHandler(t.Output(), nil)), testmodel.Pack(t).Networks
	r := &rig{t: t, pins: devicetest.NewPins(chime, siren), events: make(chan event.Event, 100)}
	r.Options = Options{
		Settings: settings, Version: "test", Pins: r.pins, Log: log,
		Packs: ota.Sources{DataDir: dataDir, Log: log, Networks: func(context.Context) (pack.Networks, error) { return networks, nil }},
		OnNews: func(n event.News) error {
			if n.Event != nil {
				r.events <- *n.Event
			}
			return nil
		},
	}
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// film points the camera at a folder of frames in which the visitors come in turn.
func (r *rig) film(visitors ...people.Person) {
	dir := r.t.TempDir()
	must(r.t, footage.Write(dir, visitors...))
	r.Settings.Cameras[0].Source = configs.URL(dir)
}

// replay plays the film once and returns its events.
func (r *rig) replay() (events []event.Event) {
	r.t.Helper()
	source, err := capture.Open(r.t.Context(), r.Settings.Cameras[0])
	must(r.t, err)
	defer source.Close()
	options := r.Options
	options.Replay = source
	must(r.t, Run(r.t.Context(), options))
	for len(r.events) > 0 {
		events = append(events, <-r.events)
	}
	return events
}

// start runs a live daemon until stop is called or the test ends.
func (r *rig) start() (stop func()) {
	r.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	options, ready, ended := r.Options, make(chan struct{}), make(chan error, 1)
	options.OnReady = func(string) { close(ready) }
	go func() { ended <- Run(ctx, options) }()
	select {
	case <-ready:
	case err := <-ended:
		cancel()
		r.t.Fatalf("the daemon did not start: %v", err)
	}
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			r.t.Errorf("the daemon stopped with: %v", err)
		}
	})
	r.t.Cleanup(stop)
	return stop
}

func (r *rig) await(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// call sends JSON to the daemon's socket and returns the status.
func (r *rig) call(method, path string, in, out any) int {
	r.t.Helper()
	body, err := json.Marshal(in)
	must(r.t, err)
	request, err := http.NewRequestWithContext(r.t.Context(), method, "http://localhost"+path, bytes.NewReader(body))
	must(r.t, err)
	request.Header.Set("Content-Type", "application/json")
	socket := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return access.DialSocket(ctx, r.Settings.Data)
	}}
	response, err := socket.RoundTrip(request)
	must(r.t, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	must(r.t, err)
	if out != nil {
		must(r.t, json.Unmarshal(body, out))
	}
	return response.StatusCode
}
