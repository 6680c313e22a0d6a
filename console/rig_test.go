package console_test

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"edged/configs"
	"edged/console"
	"edged/console/access"
	"edged/console/api"
	"edged/console/client"
	"edged/console/monitor"
	"edged/daemon/service"
	"edged/gallery"
	"edged/history"
	"edged/internal/area"
	"edged/internal/photo"
	"edged/internal/picture"
	"edged/internal/testkit/testmodel"
)

func TestMain(m *testing.M) {
	photo.ServeAsChild()
	goleak.VerifyTestMain(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig is a console on a real gallery and model. Only the hardware and the updater are stand-ins.
type rig struct {
	t       testing.TB
	server  *console.Server
	keys    access.Keys
	token   string
	store   *gallery.Gallery
	monitor *monitor.Monitor
	history *history.History
	device  *device
	socket  *client.Client
	web     *http.Client
	stop    func()
}

func start(t testing.TB, changes ...func(*console.Options)) *rig {
	t.Helper()
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	r := &rig{t: t, keys: access.Keys{DataDir: t.TempDir(), Board: "board"}, web: &http.Client{Transport: &http.Transport{}}}
	r.store = must(gallery.Open(gallery.Options{Dir: r.keys.DataDir, Model: testmodel.Load(t), Log: log}))
	r.monitor = monitor.New(r.store.Index, 10)
	r.monitor.Camera("front")
	r.device = &device{store: r.store, asked: make(chan any, 100)}
	r.history = history.New(history.Options{Dir: r.keys.DataDir, Gallery: r.store, Log: log, Record: &configs.History{Keep: time.Hour, KeepPictures: time.Hour}})
	options := console.Options{
		History: service.NewHistory(r.history, r.store),
		DataDir: r.keys.DataDir, Board: r.keys.Board, Settings: configs.Console{Listen: "127.0.0.1:0"},
		Gallery: service.NewGallery(r.store, configs.Default().Recognition, 8), Models: r.device, Device: r.device, Monitor: r.monitor, Log: log,
	}
	for _, change := range changes {
		change(&options)
	}
	r.server = must(console.Listen(options))
	r.token = must(r.keys.Tokens()).Console
	r.socket = must(client.Dial(t.Context(), r.keys.DataDir))

	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := r.server.Serve(ctx); err != nil {
			t.Error(err)
		}
	}()
	r.stop = func() {
		r.web.CloseIdleConnections()
		_ = r.socket.Close()
		cancel()
		<-stopped
	}
	t.Cleanup(func() {
		r.stop()
		_, _ = r.history.Close(), r.store.Close()
	})
	return r
}

// request makes a request for "METHOD /path" with the token. Headers are name, value pairs that
// replace the usual ones.
func (r *rig) request(line string, body io.Reader, headers ...string) *http.Request {
	method, path, _ := strings.Cut(line, " ")
	request := must(http.NewRequestWithContext(r.t.Context(), method, r.server.URL()+path[1:], body))
	request.Header.Set("Authorization", "Bearer "+r.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return request
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (r *rig) send(request *http.Request) answer {
	response := must(r.web.Do(request)) //nolint:bodyclose // It is closed below; the linter cannot see through must.
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func (r *rig) expect(status int, line, body string, headers ...string) answer {
	r.t.Helper()
	got := r.send(r.request(line, strings.NewReader(body), headers...))
	if got.status != status {
		r.t.Fatalf("%s %q: got %d, want %d: %.200s", line, headers, got.status, status, got.body)
	}
	return got
}

func decoded[T any](a answer) (value T) {
	if err := json.Unmarshal([]byte(a.body), &value); err != nil {
		panic(err)
	}
	return value
}

// device passes on what it is asked to do.
type device struct {
	store *gallery.Gallery
	asked chan any
}

func (d *device) do(what any) error {
	d.asked <- what
	return nil
}

func (d *device) System(context.Context) api.System {
	return api.System{Device: "porch", People: d.store.Status().People, Cameras: []api.Camera{{Name: "front"}}}
}

func (d *device) SetAreas(_ context.Context, _ string, areas area.Set) error   { return d.do(areas) }
func (d *device) TestPin(_ context.Context, name string) error                 { return d.do(name) }
func (d *device) SetArmed(_ context.Context, armed bool) error                 { return d.do(armed) }
func (d *device) SetPaused(_ context.Context, paused bool) error               { return d.do(paused) }
func (d *device) PostPicture(_ context.Context, camera string, _ []byte) error { return d.do(camera) }
func (d *device) CheckForUpdate(context.Context) error                         { return d.do("check") }
func (d *device) Model(context.Context) (api.Model, error)                     { return api.Model{Installed: 2}, nil }

func (d *device) UpdateModel(context.Context) (api.Model, error) {
	return api.Model{Installed: 3}, d.do("update")
}

func (d *device) RollBackModel(context.Context) (api.Model, error) {
	return api.Model{}, &api.Error{Code: api.CodeConflict, Message: "there is no earlier pack"}
}

func (d *device) UseBuiltInModel(context.Context) (api.Model, error) {
	return api.Model{}, d.do("built-in")
}

func (d *device) InstallModel(_ context.Context, pack io.Reader, signature []byte) (api.Model, error) {
	return api.Model{Installed: 4}, d.do(string(must(io.ReadAll(pack))) + "|" + string(signature))
}

func (d *device) NotThisPerson(ctx context.Context, who string, crop *picture.Picture) (api.Person, error) {
	return service.NewGallery(d.store, configs.Default().Recognition, 1).NotThisPerson(ctx, who, crop)
}
