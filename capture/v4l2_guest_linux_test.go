//go:build guest

package capture

import (
	"image/color"
	"os"
	"strings"
	"testing"
	"time"

	"edged/configs"
	"edged/internal/picture"
)

// These tests run inside the machine that kernel_test.go boots, against the kernel's vivid camera.

func vivid() configs.Camera { return configs.Camera{Source: "/dev/video0", Width: 330, Height: 190} }

// expectColourBars checks vivid's default picture, below its text.
func expectColourBars(t *testing.T, p *picture.Picture) {
	t.Helper()
	const on = 191
	for i, want := range []color.RGBA{{on, on, on, 0}, {on, on, 0, 0}, {0, on, on, 0}, {0, on, 0, 0}, {on, 0, on, 0}, {on, 0, 0, 0}, {0, 0, on, 0}, {}} {
		expectColour(t, p, (2*i+1)*p.W/16, p.H-2, want)
	}
}

func TestGuestFormats(t *testing.T) {
	for _, fourCC := range []string{"YUYV", "NV12", "YU12", "GREY"} {
		t.Run(fourCC, func(t *testing.T) {
			// vivid has no MJPEG, and answers a request for it with another format.
			d, err := openV4L2As(t.Context(), "/dev/video0", withDefaults(vivid()), "MJPG", fourCC)
			mustWork(t, err)
			defer d.Close()
			var frame packet
			for range 2 * v4l2BufferCount {
				mustWork(t, d.next(&frame))
			}
			p, err := new(decoder).decode(t.Context(), &frame)
			mustWork(t, err)
			if p.W != 320 || p.H != 180 || d.rate() != defaultFPS {
				t.Errorf("got %v at %v a second, want the nearest mode", p.Bounds(), d.rate())
			}
			if fourCC != "GREY" {
				expectColourBars(t, p)
			} else if row := p.Planes[0].Pix[(p.H-2)*p.Planes[0].Stride:]; row[20] < 170 || row[300] > 20 {
				t.Errorf("white is %d and black is %d", row[20], row[300])
			}
			if n := testing.AllocsPerRun(5, func() { err = d.next(&frame) }); n != 0 || err != nil {
				t.Errorf("a frame takes %v allocations (%v)", n, err)
			}
		})
	}
}

func TestGuestCameraUnpluggedAndPluggedInAgain(t *testing.T) {
	plug := func(verb string) {
		mustWork(t, os.WriteFile("/sys/bus/platform/drivers/vivid/"+verb, []byte("vivid.0"), 0))
	}
	w := watch(t, vivid(), time.Minute)
	expectColourBars(t, w.awaitFrames())
	for source, want := range map[string]string{"/dev/video0": "another program", "/dev/null": "does not capture video"} {
		if _, err := Open(t.Context(), at(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
	plug("unbind")
	w.awaitInterruption()
	w.awaitProblem("no such camera")
	plug("bind")
	expectColourBars(t, w.awaitFrames())
}
