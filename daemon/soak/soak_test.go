//go:build proof

package soak

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"edged/configs"
	"edged/console/access"
	"edged/internal/people"
)

var (
	length     = flag.Duration("length", 30*time.Minute, "the least time that TestSoak runs")
	frameCount = flag.Int("frames", 1_000_000, "the fewest frames that it runs for")
)

// Series of the daemon's /metrics. Those of all cameras are summed.
const (
	frames       = "edged_frames_total"
	gatedFrames  = `stage="motion"`
	camerasUp    = "edged_camera_online"
	brokerUp     = "edged_mqtt_connected"
	modelVersion = "edged_model_version"
)

const openFiles = "open files"

// sample is the daemon's metrics, and openFiles, at one moment.
type sample map[string]float64

// soak is a site whose parts fail in turn.
type soak struct {
	*site
	cameras   []*camera
	updates   *faulty
	random    *rand.Rand
	published int
	failures  map[string]int
	samples   []sample
}

func TestSoak(t *testing.T) {
	s := startSoak(t)
	began := time.Now()
	var nextRelease time.Time
	for round := 0; time.Since(began) < *length || s.scrape()[frames] < float64(*frameCount); round++ {
		if time.Now().After(nextRelease) {
			nextRelease = time.Now().Add(*length / 6)
			s.release()
		}
		s.disturb(round)
		s.awaitRecovery()
		for range 5 {
			time.Sleep(time.Second)
			s.samples = append(s.samples, s.scrape())
		}
		if now := s.samples[len(s.samples)-1]; round%10 == 0 {
			t.Logf("%v: %.0f frames, %d events, %.0f MB resident, %.0f goroutines", time.Since(began).Round(time.Second),
				now[frames], len(s.events()), now["process_resident_memory_bytes"]/1e6, now["go_goroutines"])
		}
	}
	end := s.scrape()
	t.Logf("%v, %.0f frames (%.0f through the motion gate), %d packs installed, failures %v",
		time.Since(began).Round(time.Second), end[frames], end[gatedFrames], s.published, s.failures)
	s.checkFlat("process_resident_memory_bytes", 1e6, 1.10, 0)
	s.checkFlat("go_memstats_next_gc_bytes", 1e6, 1.10, 0) // follows the live heap, without the collector's sawtooth
	s.checkFlat("go_goroutines", 1, 1, 2)
	s.checkFlat(openFiles, 1, 1, 2)
	s.finish()
}

func startSoak(t *testing.T) *soak {
	s := &soak{updates: &faulty{}, random: rand.New(rand.NewPCG(2, 2)), failures: map[string]int{}}
	const cycle = 8 * time.Second
	s.cameras = []*camera{startCamera(t, 10, cycle, 0), startCamera(t, 10, cycle, cycle*3/2)}
	for len(s.cameras) < configs.MaxCameras {
		s.cameras = append(s.cameras, startCamera(t, 50, 0, 0))
	}
	dir := t.TempDir()
	server := httptest.NewServer(serveUpdates(dir+"/site", s.updates))
	t.Cleanup(server.Close)
	runEdged(t, dir, "model", "keygen", "--no-password", "key")
	s.site = newSite(t, dir, cameraSettings(s.cameras)+"updates: {url: '"+server.URL+"', keys: [key.pub], interval: 2s, trial: 10s}\n")
	s.start()
	s.awaitEvents(1)
	return s
}

func serveUpdates(dir string, state *faulty) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for state.failing() == silent && r.Context().Err() == nil {
			time.Sleep(100 * time.Millisecond)
		}
		switch state.failing() {
		case refusing:
			http.Error(w, "down for maintenance", http.StatusServiceUnavailable)
		case garbling:
			file, _ := os.ReadFile(dir + r.URL.Path)
			_, _ = w.Write(file[:len(file)/2])
		default:
			http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
		}
	}
}

// release publishes the pack in use under the next version.
func (s *soak) release() {
	version := s.scrape()[modelVersion] + 1
	s.edged("model", "export", "--version", fmt.Sprint(version), "next.pack")
	s.edged("model", "publish", "--key", "key", "--no-check", "site", "next.pack")
	if !wait(func() bool { return s.scrape()[modelVersion] == version }) {
		s.t.Fatalf("version %v was not installed", version)
	}
	s.published++
	if err := os.Remove(s.path("next.pack")); err != nil {
		s.t.Fatal(err)
	}
}

// disturb breaks a camera, and the broker or the update server, for up to 14 s,
// which outlasts the daemon's patience with a silent camera. Meanwhile someone
// who never visits is enrolled and removed.
func (s *soak) disturb(round int) {
	how := func() fault { return refusing + fault(s.random.IntN(3)) }
	c := s.cameras[s.random.IntN(4)] // half the time, one with visitors
	c.fail(how())
	defer c.fail(healthy)
	s.failures["camera"]++
	if round%3 != 0 {
		s.broker.Stop()
		defer s.broker.Restart()
		s.failures["broker"]++
	}
	if round%3 != 1 {
		s.updates.fail(how())
		defer s.updates.fail(healthy)
		s.failures["update server"]++
	}
	s.enrol(people.Dan)
	time.Sleep(time.Duration(2+s.random.IntN(13)) * time.Second)
	s.edged("people", "remove", "Dan")
}

func (s *soak) awaitRecovery() {
	var now sample
	if !wait(func() bool {
		time.Sleep(500 * time.Millisecond)
		now = s.scrape()
		return now[brokerUp] == 1 && int(now[camerasUp]) == len(s.cameras)
	}) {
		s.t.Fatalf("no recovery: broker %v, %v cameras", now[brokerUp], now[camerasUp])
	}
}

func (s *soak) scrape() sample {
	client := http.Client{Timeout: time.Minute, Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return access.DialSocket(ctx, s.path("data"))
		},
	}}
	response, err := client.Get("http://edged/metrics")
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	files, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.daemon.Process.Pid))
	if err != nil {
		s.t.Fatal(err)
	}
	values := sample{openFiles: float64(len(files))}
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		series, number, _ := strings.Cut(lines.Text(), " ")
		name, labels, _ := strings.Cut(series, "{")
		if name == "edged_stage_seconds_count" && strings.Contains(labels, gatedFrames) {
			name = gatedFrames
		}
		if value, err := strconv.ParseFloat(number, 64); err == nil {
			values[name] += value
		}
	}
	return values
}

// checkFlat compares the medians of the run's second and last fifths; the first is the warm-up.
func (s *soak) checkFlat(series string, unit, factor, slack float64) {
	var medians []float64
	for fifth := range 5 {
		var values []float64
		for _, sample := range s.samples[fifth*len(s.samples)/5 : (fifth+1)*len(s.samples)/5] {
			values = append(values, sample[series]/unit)
		}
		slices.Sort(values)
		medians = append(medians, values[len(values)/2])
	}
	s.t.Logf("%s / %g, median of each fifth: %.0f", series, unit, medians)
	if medians[1] == 0 || medians[4] > medians[1]*factor+slack {
		s.t.Errorf("%s is missing or has grown", series)
	}
}
