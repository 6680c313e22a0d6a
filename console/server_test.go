package console_test

import (
	"errors"
	"io"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"edged/configs"
	"edged/console"
	"edged/console/api"
	"edged/console/client"
	"edged/internal/area"
)

func TestStoppingEndsStreamsAndFreesTheSocket(t *testing.T) {
	r := start(t)
	stream := r.listen()
	r.stop()
	if _, ok := nextEvent(stream); ok {
		t.Error("the stream outlived the server")
	}
	if _, err := client.Dial(t.Context(), r.keys.DataDir); !errors.Is(err, client.ErrNoDaemon) {
		t.Errorf("dialling gives %v", err)
	}
	if _, err := r.socket.People(t.Context()); err == nil || !strings.Contains(err.Error(), "lost the daemon") {
		t.Errorf("an earlier client gets %v", err)
	}
}

func TestWithoutAnAddressThereIsOnlyTheSocket(t *testing.T) {
	r := start(t, func(o *console.Options) { o.Settings.Listen = "" })
	status := must(r.socket.Status(t.Context()))
	if r.server.SignInLink() != "" || status.URL != "" || status.Device != "porch" || status.MemoryBytes == 0 {
		t.Errorf("link %q, status %+v", r.server.SignInLink(), status)
	}
}

func TestATakenPortIsNamed(t *testing.T) {
	taken := must(url.Parse(start(t).server.URL())).Host
	_, err := console.Listen(console.Options{DataDir: t.TempDir(), Settings: configs.Console{Listen: taken}})
	if err == nil || !strings.Contains(err.Error(), taken) || !strings.Contains(err.Error(), "--listen") {
		t.Errorf("got %v", err)
	}
}

func TestAnUnwritableDataFolderDoesNotStopTheDaemon(t *testing.T) {
	data := t.TempDir()
	if err := os.WriteFile(filepath.Join(data, "console"), nil, 0o600); err != nil { // In the way, even for root.
		t.Fatal(err)
	}
	var log strings.Builder
	server, err := console.Listen(console.Options{
		DataDir: data, Settings: configs.Console{Listen: "127.0.0.1:0"}, Log: slog.New(slog.NewTextHandler(&log, nil)),
	})
	if err != nil || server.URL() != "" || strings.Count(log.String(), "level=ERROR") != 2 {
		t.Errorf("got %v and the log:\n%s", err, &log)
	}
}

func TestRequestsReachTheDevice(t *testing.T) {
	r := start(t)
	r.expect(204, "PUT /api/armed", `{"armed":false}`)
	r.expect(204, "POST /api/pins/gpiochip0%3A17/test", "")
	r.expect(204, "PUT /api/cameras/front/areas", `{"masks":[[[0,0],[1,0],[0.5,1]]]}`)
	r.expect(204, "POST /api/model/check", "")
	updated := must(r.socket.UpdateModel(t.Context()))
	installed := must(r.socket.InstallModel(t.Context(), strings.NewReader("pack"), []byte("two\nlines\n")))
	if current := must(r.socket.Model(t.Context())); current.Installed != 2 || updated.Installed != 3 || installed.Installed != 4 {
		t.Errorf("versions: %v, %v, %v", current, updated, installed)
	}
	areas := area.Set{Masks: []area.Polygon{{{0, 0}, {1, 0}, {0.5, 1}}}}
	for _, want := range []any{false, "gpiochip0:17", areas, "check", "update", "pack|two\nlines\n"} {
		if got := <-r.device.asked; !reflect.DeepEqual(got, want) {
			t.Errorf("the device was asked %#v, want %#v", got, want)
		}
	}
	if _, err := r.socket.RollBackModel(t.Context()); api.CodeOf(err) != api.CodeConflict || err.Error() != "there is no earlier pack" {
		t.Errorf("a refusal arrived as %v", err)
	}
}

func TestMistakesAreNamedAndChangeNothing(t *testing.T) {
	r := start(t)
	for _, mistake := range []struct {
		status           int
		line, body, want string
	}{
		{400, "PUT /api/armed", `{}`, "true or false"},
		{400, "PUT /api/armed", `{"armd":true}`, "armd"},
		{400, "PUT /api/cameras/front/areas", ``, "JSON"},
		{400, "PUT /api/cameras/front/areas", `null`, "JSON"},
		{400, "PUT /api/cameras/front/areas", `{"zone":[]}`, "zone"},
		{400, "PUT /api/cameras/front/areas", `{"masks":[[[0,0],[1],[1,1]]]}`, "x and y"},
		{400, "PUT /api/cameras/front/areas", `{"masks":[[[0,0],[1,0,1],[1,1]]]}`, "x and y"},
		{413, "PUT /api/cameras/front/areas", `{"zones":[{"name":"` + strings.Repeat("x", 300<<10), "256 kB"},
		{400, "POST /api/people?name=Ada&face=left", ``, "face must be"},
		{400, "POST /api/people?name=Ada&at=1,2,3", ``, "at must be"},
		{400, "POST /api/people?name=Ada&at=1,2&face=1", ``, "not both"},
		{400, "POST /api/people?name=Ada&force=perhaps", ``, "force must be"},
		{400, "POST /api/backup?replace=yes", ``, "replace must be"},
		{400, "POST /api/identify", `plain text`, ""},
		{404, "GET /api/cameras/back/view", ``, `"back"`},
		{404, "GET /api/visits/gone/face", ``, "no longer"},
		{404, "DELETE /api/people", ``, "openapi.yaml"},
	} {
		got := decoded[api.Error](r.expect(mistake.status, mistake.line, mistake.body))
		if got.Message == "" || !strings.Contains(got.Message, mistake.want) {
			t.Errorf("%s: %q does not mention %q", mistake.line, got.Message, mistake.want)
		}
	}
	if len(r.device.asked) > 0 {
		t.Errorf("the device was asked %v", <-r.device.asked)
	}
}

func TestAnOversizedUploadIsRefusedBeforeItIsSent(t *testing.T) {
	r := start(t)
	body, never := io.Pipe()
	defer never.Close()
	request := r.request("POST /api/identify", body)
	request.ContentLength = 1 << 30
	if got := r.send(request); got.status != 413 || !strings.Contains(got.body, "MB") {
		t.Errorf("got %+v", got)
	}
}
