package console_test

import (
	"context"
	"fmt"
	"image"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"edged/console"
	"edged/console/api"
	"edged/console/monitor"
	"edged/internal/people"
	"edged/visit"
)

// crowd lists more people than a benchmark has time to enrol.
type crowd struct {
	api.Gallery
	people []api.Person
}

func (c crowd) People(context.Context) ([]api.Person, error) { return c.people, nil }

func (r *rig) benchmark(b *testing.B, line, body string) {
	for b.Loop() {
		response := must(r.web.Do(r.request(line, strings.NewReader(body)))) //nolint:bodyclose // It is closed below; the linter cannot see through must.
		must(io.Copy(io.Discard, response.Body))
		if err := response.Body.Close(); err != nil || response.StatusCode != http.StatusOK {
			b.Fatal(response.Status, err)
		}
	}
}

func BenchmarkRoutes(b *testing.B) {
	r := start(b)
	r.enroll(people.Ada)
	for i := range 10 {
		r.visit(fmt.Sprint(i), people.Ada.Picture(people.Smiling))
	}
	for _, path := range []string{"healthz", "metrics", "api/system", "api/visits", "api/backup"} {
		b.Run(path, func(b *testing.B) { r.benchmark(b, "GET /"+path, "") })
	}
	b.Run("api/identify", func(b *testing.B) { r.benchmark(b, "POST /api/identify", string(people.Ada.JPEG(people.Smiling))) })
}

func BenchmarkListPeople(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		listed := make([]api.Person, n)
		for i := range listed {
			id := fmt.Sprintf("%016x", i)
			listed[i] = api.Person{ID: id, Name: fmt.Sprint("Person ", i), Photos: []api.Photo{{ID: id, Added: time.Now()}}}
		}
		r := start(b, func(o *console.Options) { o.Gallery = crowd{o.Gallery, listed} })
		b.Run(fmt.Sprint(n), func(b *testing.B) { r.benchmark(b, "GET /api/people", "") })
	}
}

// BenchmarkView reports what one view costs the camera's goroutine, and the viewers' to encode.
func BenchmarkView(b *testing.B) {
	for _, size := range []image.Point{{640, 480}, {1920, 1080}, {3840, 2160}} {
		portrait := people.Ada.Picture(people.Front)
		frame := portrait.Scaled(portrait.Bounds(), size.X, size.Y).YCbCr420()
		b.Run(fmt.Sprint(size.X), func(b *testing.B) {
			var copying, encoding time.Duration
			watcher := visit.NewWatcher(visit.Options{})
			for b.Loop() {
				camera := monitor.New(nil, 0).Camera("front") // A new one, which no earlier view slows.
				shots := make(chan *monitor.Shot, 1)
				go func() { shots <- must(camera.Next(b.Context())) }()
				for len(shots) == 0 {
					began := time.Now()
					camera.Observed(frame, watcher)
					copying += time.Since(began)
					time.Sleep(time.Millisecond)
				}
				began := time.Now()
				must((<-shots).Preview())
				encoding += time.Since(began)
			}
			b.ReportMetric(copying.Seconds()*1000/float64(b.N), "camera-ms")
			b.ReportMetric(encoding.Seconds()*1000/float64(b.N), "encode-ms")
		})
	}
}
