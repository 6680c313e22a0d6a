package daemon

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"edged/configs"
	"edged/console/access"
	"edged/console/api"
	"edged/device"
	"edged/internal/area"
	"edged/internal/event"
	"edged/internal/people"
	"edged/internal/picture"
	"edged/internal/testkit/mosquitto"
)

// doorbell is a rig whose camera takes pictures from the web side.
func doorbell(t *testing.T) *rig {
	r := newRig(t, t.TempDir())
	r.Settings.Cameras[0] = configs.Camera{Name: "bell", Source: "push"}
	r.Settings.Console.Listen = fmt.Sprint("127.0.0.1:", mosquitto.FreePort(t))
	return r
}

// asDoorbell sends a request with the push token, and returns the status.
func (r *rig) asDoorbell(method, path string, body []byte) int {
	r.t.Helper()
	tokens, err := access.Keys{DataDir: r.Settings.Data, Board: device.Name()}.Tokens()
	must(r.t, err)
	request, err := http.NewRequestWithContext(r.t.Context(), method, "http://"+r.Settings.Console.Listen+path, bytes.NewReader(body))
	must(r.t, err)
	request.Header.Set("Authorization", "Bearer "+tokens.Push())
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	must(r.t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func (r *rig) ring(want int, body []byte) {
	r.t.Helper()
	if got := r.asDoorbell("POST", "/api/cameras/bell/picture", body); got != want {
		r.t.Fatalf("the picture got status %d, want %d", got, want)
	}
}

func TestFromADoorbellToAWebhook(t *testing.T) {
	posted := make(chan []byte, 10)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted <- body
	}))
	defer server.Close()
	r := doorbell(t)
	hook := configs.DefaultWebhook()
	hook.URL, hook.Snapshots, hook.Zones = configs.URL(server.URL), true, []string{"left"}
	r.Settings.Webhooks = []configs.Webhook{hook}
	r.Settings.Cameras[0].Zones = []area.Zone{{Name: "left", Polygon: area.Polygon{{0, 0}, {0.5, 0}, {0.5, 1}, {0, 1}}}}
	var life []string
	r.OnNews = func(n event.News) error {
		life = append(life, strings.TrimSpace(fmt.Sprint(n.Step, " ", n.Decision, " ", n.Name)))
		return nil
	}
	stop := r.start()

	scene := picture.NewCanvas(2*people.Side, people.Side, color.Black)
	scene.Paste(image.Rect(0, 0, people.Side, people.Side), people.Ada.Picture(people.Smiling))
	scene.Paste(image.Rect(people.Side, 0, 2*people.Side, people.Side), people.Finn.Picture(people.Smiling))
	both, err := scene.Picture().JPEG(90)
	must(t, err)
	r.ring(http.StatusBadRequest, []byte("no picture"))
	r.ring(http.StatusNoContent, both)
	var got struct {
		Name     string
		Snapshot []byte
	}
	must(t, json.Unmarshal(<-posted, &got))
	stop()

	slices.Sort(life)
	want := []string{"began unclear", "began unclear", "decided known Ada", "decided unknown", "ended known Ada", "ended unknown", "entered unclear"}
	if !slices.Equal(life, want) {
		t.Errorf("one picture of two people made %q", life)
	}
	if size, err := jpeg.DecodeConfig(bytes.NewReader(got.Snapshot)); err != nil || size.Width != size.Height || got.Name != "Ada" || len(posted) > 0 {
		t.Errorf("the webhook got %q with a picture of %+v (%v), and %d more", got.Name, size, err, len(posted))
	}
}

func TestThePushTokenOpensNothingElse(t *testing.T) {
	r := doorbell(t)
	r.start()
	for _, line := range []string{
		"GET /api/cameras/bell/picture", "GET /api/people", "POST /api/identify", "POST /api/session", "PUT /api/paused", "GET /metrics", "GET /",
		"POST /api/cameras/bell/picture/../../../identify",
	} {
		if method, path, _ := strings.Cut(line, " "); r.asDoorbell(method, path, nil) != http.StatusUnauthorized {
			t.Errorf("%s is not refused", line)
		}
	}
	if got := r.asDoorbell("POST", "/api/cameras/shed/picture", nil); got != http.StatusNotFound {
		t.Errorf("an unknown camera got status %d", got)
	}
}

func TestAPauseOutlastsARestartAndAWake(t *testing.T) {
	broker := mosquitto.Start(t)
	heard := broker.Subscribe("edged/porch/#")
	r := doorbell(t)
	r.Settings.Cameras = append([]configs.Camera{{Name: "yard", OnDemand: true}}, r.Settings.Cameras...)
	r.film(people.Ada)
	r.Settings.MQTT.URL, r.Settings.MQTT.Commands, r.Settings.MQTT.BacklogAfter = configs.URL(broker.URL), true, time.Hour
	r.Settings.GPIO.Input.Hold = time.Hour
	asleep := func() bool {
		var status api.Status
		r.call("GET", "/api/system", nil, &status)
		return status.Cameras[0].Asleep
	}

	stop := r.start()
	r.await("the camera to sleep until it is wanted", asleep)
	r.call("PUT", "/api/paused", api.Pausing{Paused: new(true)}, nil)
	stop()
	heard.WaitFor("/status", "offline")

	r.start()
	heard.WaitFor("/status", "online")
	broker.Publish("edged/porch/command", "wake Yard", false)
	broker.Publish("edged/porch/command", "disarm", false)
	heard.WaitFor("/state", `"armed":false,"paused":true`)
	r.ring(http.StatusConflict, people.Finn.JPEG(people.Front))
	if r.await("the camera to be closed", asleep); len(r.events) > 0 {
		t.Fatalf("during the pause it saw %+v", <-r.events)
	}
	broker.Publish("edged/porch/command", "resume", false)
	heard.WaitFor("/notice", `"name":"Ada"`)
}
