//go:build !race

package daemon

import (
	"io"
	"runtime"
	"testing"
	"time"

	"edged/configs"
	"edged/internal/people"
	"edged/internal/picture"
	"edged/internal/testkit/mosquitto"
)

// still shows one picture, and counts the process's allocations over its second half.
type still struct {
	picture       *picture.Picture
	frames, shown int
	before, after runtime.MemStats
}

func (s *still) Read() (picture.Frame, error) {
	switch s.shown {
	case s.frames / 2:
		runtime.ReadMemStats(&s.before)
	case s.frames:
		runtime.ReadMemStats(&s.after)
		return picture.Frame{}, io.EOF
	}
	s.shown++
	return picture.Frame{Picture: s.picture, Index: s.shown - 1, At: time.Duration(s.shown) * time.Second / 10}, nil
}

func (*still) Close() error { return nil }

func TestASteadySceneAllocatesNothingPerFrame(t *testing.T) {
	for name, p := range map[string]*picture.Picture{"empty": picture.NewGrey(640, 360), "someone standing": people.Ada.Picture(people.Smiling)} {
		r := newRig(t, t.TempDir())
		r.Settings.MQTT.URL = configs.URL(mosquitto.Start(t).URL)
		// So many frames that connecting to the broker, which may fall among them, is far under the bound.
		source := &still{picture: p, frames: 10_000}
		r.Replay = source
		must(t, Run(t.Context(), r.Options))
		// The broker's connection and the occasional second look at a face allocate now and then.
		if perFrame := float64(source.after.Mallocs-source.before.Mallocs) / float64(source.frames/2); perFrame >= 0.5 {
			t.Errorf("%s: %.2f allocations a frame", name, perFrame)
		} else {
			t.Logf("%s: %.3f allocations a frame", name, perFrame)
		}
	}
}
