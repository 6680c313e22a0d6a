package daemon

import (
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"edged/configs"
	"edged/console/api"
	"edged/internal/people"
	"edged/internal/testkit/mosquitto"
)

type tree = map[string]any

func (r *rig) status() (status api.Status) {
	r.t.Helper()
	r.call(http.MethodGet, "/api/system", nil, &status)
	return status
}

func TestChangedSettingsApplyAtOnceAndAfterARestart(t *testing.T) {
	broker := mosquitto.Start(t)
	r := newRig(t, t.TempDir())
	r.Settings.GPIO.Rules = nil
	r.film(people.Ada)
	stop := r.start()
	var before api.SettingsState
	r.call(http.MethodGet, "/api/settings", nil, &before)

	changes := tree{"mqtt": tree{"url": broker.URL}, "gpio": tree{"rules": []tree{{"on": "known", "pin": chime, "duration": "20ms"}}}}
	if got := r.call(http.MethodPatch, "/api/settings?revision="+before.Revision, changes, nil); got != http.StatusOK {
		t.Fatalf("the change gave status %d", got)
	}
	r.await("the new rule's chime", func() bool { return len(r.pins.Levels(chime)) >= 3 })
	r.await("the new broker", func() bool { return r.status().Broker.Connected })
	if got := r.call(http.MethodPatch, "/api/settings?revision="+before.Revision, tree{"mqtt": tree{"url": ""}}, nil); got != http.StatusConflict {
		t.Errorf("a change to settings that had moved on gave status %d", got)
	}
	stop()

	r.start()
	if status := r.status(); status.Broker == nil || len(status.Pins) != 1 {
		t.Errorf("after a restart: %+v", status)
	}
}

func TestMasksStayWithTheirCameraWhenTheListIsReordered(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.Settings.Cameras[0].Source = "/dev/video-none"
	r.start()
	plain, masked := tree{"name": "plain", "source": "push"}, tree{"name": "masked", "source": "push", "masks": [][][]int{{{0, 0}, {1, 0}, {1, 1}}}}
	for _, cameras := range [][]tree{{plain, masked}, {masked, plain}} {
		r.call(http.MethodPatch, "/api/settings", tree{"cameras": cameras}, nil)
		for _, c := range r.status().Cameras {
			if c.Name == "camera" || (len(c.Areas.Masks) == 1) != (c.Name == "masked") {
				t.Errorf("%s has %v", c.Name, c.Areas)
			}
		}
	}
}

func TestSettingsThatCannotStartChangeNothing(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	r := newRig(t, t.TempDir())
	r.Settings.Cameras[0].Source, r.Settings.Console.Listen = "/dev/video-none", "127.0.0.1:0"
	r.start()

	var refusal api.Error
	r.call(http.MethodPatch, "/api/settings", tree{"gpio": tree{"rules": []tree{{"on": "known", "pin": "GPIO99"}}}}, &refusal)
	if !strings.Contains(refusal.Message, "GPIO99") {
		t.Errorf("a pin that is not there gave %q", refusal.Message)
	}
	r.call(http.MethodPut, "/listen?address="+url.QueryEscape(taken.Addr().String()), nil, &refusal)
	if !strings.Contains(refusal.Message, "nothing was changed") {
		t.Errorf("a port that is taken gave %q", refusal.Message)
	}

	status := r.status()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, status.URL+"healthz", nil)
	must(t, err)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	must(t, err)
	must(t, response.Body.Close())
	saved, err := configs.Over(r.Settings)
	must(t, err)
	if len(status.Pins) != 2 || len(saved.Origins()) > 0 {
		t.Errorf("the daemon has %+v, and saved %v", status.Pins, saved.Origins())
	}
}
