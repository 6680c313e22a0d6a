package capture

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// countingVideo has 100 one-pixel frames at 10 a second, each as bright as its number.
func countingVideo(t *testing.T, dir string) string {
	video := []byte("YUV4MPEG2 W1 H1 F10:1 Cmono\n")
	for i := range byte(100) {
		video = append(append(video, "FRAME\n"...), i)
	}
	return saved(t, dir, "count.y4m", video)
}

func started(t *testing.T, source string) *Camera {
	c, err := NewCamera(at(source), Trust{}, slog.New(slog.DiscardHandler))
	mustWork(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	go c.Run(ctx) // the bubble waits for it
	return c
}

func TestASlowReaderGetsTheNewestFrameAndKeepsItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := started(t, countingVideo(t, t.TempDir()))
		time.Sleep(50 * time.Millisecond)
		for i, want := range []byte{0, 40, 80, 20} { // the file loops
			f, err := c.Next(t.Context())
			mustWork(t, err)
			time.Sleep(4 * time.Second)
			if got := f.Picture.Planes[0].Pix[0]; got != want || f.Index != i || f.At != time.Duration(i)*4*time.Second {
				t.Errorf("frame %d at %v shows %d, want %d", f.Index, f.At, got, want)
			}
		}
		if h := c.Health(); h.State != Online || h.Frames != 4 || h.Dropped != 156 || h.Restarts != 0 {
			t.Errorf("got %+v", h)
		}
	})
}

func TestAMissingCameraIsRetriedForEverWithBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		c := started(t, filepath.Join(dir, "count.y4m"))
		time.Sleep(time.Hour)
		if h := c.Health(); h.State != Offline || !strings.Contains(h.Problem, "does not exist") || h.Restarts != 244 {
			t.Errorf("got %+v", h)
		}
		countingVideo(t, dir)
		plugged := time.Now()
		if _, err := c.Next(t.Context()); err != nil || time.Since(plugged) > lastRetry || c.Health().State != Online {
			t.Errorf("after %v: %v, %+v", time.Since(plugged), err, c.Health())
		}
	})
}

func TestARepeatedProblemIsLoggedOnce(t *testing.T) {
	// Each reset names another local port.
	w := watch(t, serveCamera(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		_ = conn.(*net.TCPConn).SetLinger(0)
		_ = conn.Close()
	}), time.Minute)
	w.await("retries", func(h Health) bool { return h.Restarts > 3 })
	if w.stop(); strings.Count(w.log.String(), "\n") != 1 {
		t.Errorf("logged %s", &w.log)
	}
}

func TestASleepingCameraIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := watch(t, at(countingVideo(t, t.TempDir())), time.Minute)
		w.awaitFrames()
		w.SetAwake(false)
		w.awaitInterruption()
		before := w.Health()
		time.Sleep(time.Hour)
		if h := w.Health(); h != before || h.State != Asleep || h.Restarts != 0 {
			t.Errorf("went from %+v to %+v", before, h)
		}
		w.SetAwake(true)
		w.awaitFrames()
	})
}

func TestLiveRawFramesAllocateNothing(t *testing.T) {
	c, err := NewCamera(at("rpicam"), Trust{}, slog.New(slog.DiscardHandler))
	mustWork(t, err)
	conn, pixels := &connection{ctx: t.Context()}, strings.NewReader(strings.Repeat("x", 1000))
	frame := func() {
		mustWork(t, c.filling.readRaw(pixels, layout{w: 2, h: 2, stride: 2}))
		c.publish(conn)
		_, err := c.Next(t.Context())
		mustWork(t, err)
	}
	frame()
	frame()
	if n := testing.AllocsPerRun(20, frame); n != 0 {
		t.Errorf("a frame takes %v allocations", n)
	}
}

func TestRateLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for fps, want := range map[int]int{5: 500, 10: 1000, 15: 1000, 30: 1000} {
		limit, passed := rateLimit{interval: 100 * time.Millisecond}, 0
		for i := range 100 * fps {
			jitter := time.Duration(random.IntN(30)) * time.Millisecond
			if limit.allow(time.Unix(0, 0).Add(streamTime(i, float64(fps)) + jitter)) {
				passed++
			}
		}
		if passed < want || passed > want+1 {
			t.Errorf("at %d a second, %d frames passed, want %d", fps, passed, want)
		}
	}
}
