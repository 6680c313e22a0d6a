package capture

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"edged/internal/picture"
)

// filmed is a camera that is handed its frames, one a second, as Run would.
type filmed struct {
	*Camera
	t    *testing.T
	conn *connection
	now  time.Duration
}

func film(t *testing.T, source string) *filmed {
	c, err := NewCamera(at(source), Trust{}, slog.New(slog.DiscardHandler))
	mustWork(t, err)
	return &filmed{Camera: c, t: t}
}

// show sends a grey scene with fresh noise every so many frames, or none.
func (f *filmed) show(level uint8, noiseEvery int, lasting time.Duration) Health {
	random, p := rand.New(rand.NewPCG(1, uint64(f.now))), picture.NewGrey(8, 8)
	for i := range int(lasting / time.Second) {
		if f.conn == nil {
			f.conn = f.newConnection(f.t.Context())
		}
		for k := 0; k < 64 && (i == 0 || noiseEvery > 0 && i%noiseEvery == 0); k++ {
			p.Planes[0].Pix[k] = level + uint8(random.IntN(1+min(noiseEvery, 2)))
		}
		f.now += time.Second
		f.shown.at, f.shown.connection = f.now, f.conn
		if f.countFrame(p); f.conn.ctx.Err() != nil {
			f.interrupt(context.Cause(f.conn.ctx))
			f.conn = nil
		}
	}
	return f.Health()
}

func TestStillScenesAndNightsAreHealthy(t *testing.T) {
	for source, noiseEvery := range map[string]int{"rpicam": 1, "rtsp://camera": 120} {
		f := film(t, source)
		f.OnChange(func(h Health) {
			if h.State != Online {
				t.Errorf("%s, after %v: %+v", source, f.now, h)
			}
		})
		for range 2 {
			f.show(100, noiseEvery, time.Hour)
			f.show(2, noiseEvery, 20*time.Hour)
		}
	}
}

func TestAFrozenCameraIsOfflineUntilItsPictureChanges(t *testing.T) {
	f, changes := film(t, "rpicam"), 0
	f.show(100, 1, time.Hour)
	f.OnChange(func(Health) { changes++ })
	if h := f.show(100, 0, 70*time.Second); h.State != Offline || h.Problem != errFrozen.Error() || h.Restarts != 1 {
		t.Errorf("got %+v", h)
	}
	if h := f.show(100, 0, 10*time.Minute); h.State != Offline || h.Restarts > 11 || changes != 1 {
		t.Errorf("got %+v after %d changes", h, changes)
	}
	if h := f.show(100, 1, time.Second); h.State != Online {
		t.Errorf("got %+v", h)
	}
}

func TestAFrozenPictureIsNotWatched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := film(t, "rpicam")
		ctx, stop := context.WithTimeout(t.Context(), time.Hour)
		defer stop()
		go func() {
			for conn := f.newConnection(ctx); sleep(ctx, time.Second); f.publish(conn) {
				f.filling.packet = packet{layout: layout{format: formatGrey, w: 1, h: 1, stride: 1}, data: []byte{100}}
			}
		}()
		watched := 0
		for _, err := f.Next(ctx); err == nil; _, err = f.Next(ctx) {
			watched++
		}
		if watched != 60 {
			t.Errorf("it was watched for %d s", watched)
		}
	})
}

func TestABlackCameraIsOfflineButNotRestarted(t *testing.T) {
	for noiseEvery, after := range map[int]time.Duration{0: 70 * time.Second, 1: 25 * time.Hour} {
		f := film(t, "rpicam")
		if h := f.show(0, noiseEvery, after); h.State != Offline || h.Problem != errBlack.Error() || h.Restarts != 0 {
			t.Errorf("got %+v", h)
		}
		if h := f.show(100, 1, 3*time.Second); h.State != Online {
			t.Errorf("got %+v", h)
		}
	}
}
