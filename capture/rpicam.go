package capture

import (
	"context"
	"fmt"
	"regexp"

	"edged/configs"
	"edged/internal/picture"
)

// rpicam-vid pads each row to an alignment that depends on the board, and
// does not say so. No board pads a width that is a multiple of this.
const rpicamAlignment = 128

// rpicamRate keeps the exposure to 33 ms at most. At 10 frames a second it reaches 66 ms, which blurs whoever walks.
const rpicamRate = 30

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
	// The exposure cannot outlast a frame, so the sensor runs fast, and surplus frames are dropped.
	fps := max(s.FPS, rpicamRate)
	args := []string{
		"--camera", fmt.Sprint(sensor), "--width", fmt.Sprint(w), "--height", fmt.Sprint(h), "--framerate", fmt.Sprint(fps),
		"--exposure", "sport", "--timeout", "0", "--nopreview", "--codec", "yuv420", "--flush", "--output", "-",
	}
	// If the list fails, so will the stream, and say why.
	if mode, ok := widestMode(listCameras(ctx), sensor, w); ok {
		args = append(args, "--mode", fmt.Sprintf("%d:%d:%d", mode.w, mode.h, mode.depth))
	}
	c, err := rpicamVid(args...).start(ctx)
	if err != nil {
		return nil, err
	}
	return &rpicam{child: c, layout: l, fps: fps}, nil
}

func rpicamVid(args ...string) program {
	return program{name: "rpicam-vid", install: "sudo apt install rpicam-apps-lite", args: args, explain: explainRpicam}
}

func explainRpicam(line string) error {
	if regexp.MustCompile(`(?i)failed to acquire|resource busy|in use`).MatchString(line) {
		return fmt.Errorf("%s; another program is using the camera; stop it", line)
	}
	return fmt.Errorf("%s; check the ribbon cable and run rpicam-vid --list-cameras", line)
}

func (r *rpicam) next(p *packet) error { return p.readRaw(r.child, r.layout) }

func (r *rpicam) rate() float64 { return r.fps }
