package console_test

import (
	"bufio"
	"context"
	"encoding/json"
	"image"
	"image/jpeg"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"edged/console/api"
	"edged/inference"
	"edged/internal/event"
	"edged/internal/people"
	"edged/internal/picture"
	"edged/visit"
)

func (r *rig) listen() *bufio.Scanner {
	response := must(r.web.Do(r.request("GET /api/events", nil))) //nolint:bodyclose // Closed at the test's end.
	r.t.Cleanup(func() { _ = response.Body.Close() })
	if response.StatusCode != http.StatusOK {
		r.t.Fatalf("the stream answered %s", response.Status)
	}
	return bufio.NewScanner(response.Body)
}

func nextEvent(stream *bufio.Scanner) (e event.Event, ok bool) {
	for stream.Scan() {
		if data, found := strings.CutPrefix(stream.Text(), "data: "); found {
			ok = json.Unmarshal([]byte(data), &e) == nil
			return e, ok
		}
	}
	return e, false
}

func (r *rig) announce(name string) { r.monitor.Receive(event.News{Event: &event.Event{Name: name}}) }

// visit records a visit of the picture's largest face.
func (r *rig) visit(id string, p *picture.Picture) {
	sightings := visit.Identify(r.store.Index(), p, visit.Rules{})
	seen := sightings[0]
	for _, other := range sightings {
		if other.Box.W > seen.Box.W {
			seen = other
		}
	}
	e := event.Event{Type: seen.Match.Decision, Visit: id, Camera: "front", Score: seen.Match.Score, Reason: seen.Reason}
	e.Box, e.Yaw = seen.Rounded()
	r.monitor.Receive(event.News{Event: &e, Candidate: seen.Match.Person, Crop: inference.Crop(p, seen.Box)})
}

func (r *rig) visits() []api.Visit { return decoded[[]api.Visit](r.expect(200, "GET /api/visits", "")) }

func TestEventsAreStreamedAsText(t *testing.T) {
	r := start(t)
	stream := r.listen()
	for _, name := range []string{"Ada", "two\n\ndata: lines"} {
		r.announce(name)
		if e, _ := nextEvent(stream); e.Name != name {
			t.Errorf("got %q, want %q", e.Name, name)
		}
	}
}

func TestVisitsFollowTheGallery(t *testing.T) {
	r := start(t)
	ada := r.enroll(people.Ada)
	r.visit("ada", people.Ada.Picture(people.Smiling))
	r.visit("ben", people.Ben.Picture(people.Front))
	must(r.socket.Rename(t.Context(), "Ada", "Ada L"))
	if v := r.visits(); len(v) != 2 || v[0].Name != "" || v[1].Name != "Ada L" || v[1].Photo != ada.Photos[0].ID {
		t.Fatalf("visits: %+v", v)
	}
	for _, kind := range []string{"face", "frontal"} {
		must(jpeg.Decode(strings.NewReader(r.expect(200, "GET /api/visits/ada/"+kind, "").body)))
	}
	r.expect(200, "POST /api/visits/ben/counter-example", `{"name":"Ada L"}`)
	if got := must(r.socket.Person(t.Context(), ada.ID)); len(got.CounterExamples) != 1 {
		t.Errorf("after the correction: %+v", got)
	}

	r.expect(204, "DELETE /api/people/"+ada.ID, "")
	r.expect(404, "GET /api/visits/ada/face", "")
	if left := r.expect(200, "GET /api/visits", "").body; strings.Contains(left, "Ada") || strings.Contains(left, ada.ID) {
		t.Errorf("a removed person is still in %s", left)
	}
}

func TestEnrollingAVisitorTakesTheirFaceAndNotTheNeighbours(t *testing.T) {
	r := start(t)
	canvas := people.Ben.Picture(people.Front).Canvas()
	neighbour := people.Cleo.Picture(people.Front)
	canvas.Paste(image.Rect(20, 130, 125, 235), neighbour.Crop(neighbour.Bounds().Inset(60)))
	if n := len(visit.Identify(r.store.Index(), canvas.Picture(), visit.Rules{})); n != 2 {
		t.Fatalf("the scene has %d faces", n)
	}
	r.visit("pair", canvas.Picture())
	r.expect(200, "POST /api/visits/pair/enroll", `{"name":"Ben"}`)
	if faces := must(r.socket.Identify(t.Context(), front(people.Ben))); faces[0].Name != "Ben" {
		t.Errorf("identified %+v", faces)
	}
	if got := r.visits()[0].Stored; got != api.StoredAsPhoto {
		t.Errorf("the visit is marked %q", got)
	}
	r.expect(204, "DELETE /api/people/Ben", "")
	r.expect(404, "GET /api/visits/pair/face", "")
}

// film feeds the camera until the test ends.
func (r *rig) film(frame *picture.Picture) {
	ctx, watcher := r.t.Context(), visit.NewWatcher(visit.Options{})
	var filming sync.WaitGroup
	filming.Go(func() {
		for ctx.Err() == nil {
			r.monitor.Camera("front").Observed(frame, watcher)
			time.Sleep(5 * time.Millisecond)
		}
	})
	r.t.Cleanup(filming.Wait)
}

func TestTheViewIsSmallAndThePictureIsWhole(t *testing.T) {
	r := start(t)
	r.film(picture.NewGrey(1280, 720))
	view := decoded[api.Scene](r.expect(200, "GET /api/cameras/front/view", ""))
	small := must(jpeg.DecodeConfig(strings.NewReader(string(view.JPEG))))
	whole := must(jpeg.DecodeConfig(strings.NewReader(r.expect(200, "GET /api/cameras/front/picture", "").body)))
	if view.Width != 1280 || view.Faces == nil || small.Width != 960 || whole.Width != 1280 {
		t.Errorf("widths %d, %d and %d; faces %v", view.Width, small.Width, whole.Width, view.Faces)
	}
}

func TestUploadsViewersAndStreamsAreLimited(t *testing.T) {
	for line, limit := range map[string]int{"POST /api/identify": 4, "GET /api/cameras/front/view": 8, "GET /api/events": 16} {
		t.Run(line, func(t *testing.T) {
			r := start(t)
			ctx, cancel := context.WithCancel(t.Context())
			refused := make(chan struct{}, limit+1)
			var callers sync.WaitGroup
			for range limit + 1 {
				callers.Go(func() {
					if r.hang(ctx, line) == http.StatusTooManyRequests {
						refused <- struct{}{}
					}
				})
			}
			select {
			case <-refused:
			case <-time.After(time.Minute):
				t.Error("nobody was refused")
			}
			r.expect(200, "GET /api/system", "")
			cancel()
			callers.Wait()
			if len(refused) > 0 {
				t.Errorf("%d were refused within the limit", len(refused))
			}
		})
	}
}

// hang makes a request that lasts until ctx ends, unless it is refused.
func (r *rig) hang(ctx context.Context, line string) int {
	request := r.request(line, nil).WithContext(ctx)
	if request.Method == http.MethodPost {
		body, never := io.Pipe()
		context.AfterFunc(ctx, func() { never.CloseWithError(ctx.Err()) })
		request.Body, request.ContentLength = body, 1<<20
	}
	response, err := r.web.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode
}
