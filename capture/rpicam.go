package capture

import (
	"context"
	"fmt"

	"edged/configs"
	"edged/internal/picture"
)

// rpicam-vid pads each row to an alignment that depends on the board, and
// does not say so. No board pads a width that is a multiple of this.
const rpicamAlignment = 128

// rpicam reads the Pi camera: bare YUV 4:2:0 frames from rpicam-vid.
type rpicam struct {
	*child
	layout layout
	fps    float64
}

func openRpicam(ctx context.Context, sensor int, s configs.Camera) (driver, error) {
	w := (s.Width + rpicamAlignment - 1) / rpicamAlignment * rpicamAlignment
	h := (s.Height*w/s.Width + 1) &^ 1
	l := layout{w: w, h: h, stride: w, shiftX: 1, shiftY: 1, encoding: picture.YCbCrFull}
	if err := l.check(); err != nil {
		return nil, err
	}
	c, err := program{
		name:    "rpicam-vid",
		install: "sudo apt install rpicam-apps-lite",
		args: []string{
			"--camera", fmt.Sprint(sensor), "--width", fmt.Sprint(w), "--height", fmt.Sprint(h), "--framerate", fmt.Sprint(s.FPS),
			"--timeout", "0", "--nopreview", "--codec", "yuv420", "--flush", "--output", "-",
		},
		explain: func(line string) string { return line + "; check the ribbon cable and run rpicam-vid --list-cameras" },
	}.start(ctx)
	if err != nil {
		return nil, err
	}
	return &rpicam{child: c, layout: l, fps: s.FPS}, nil
}

func (r *rpicam) next(p *packet) error { return p.readRaw(r.child, r.layout) }

func (r *rpicam) rate() float64 { return r.fps }
