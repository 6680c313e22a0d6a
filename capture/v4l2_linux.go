package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"edged/configs"
	"edged/internal/picture"
)

const (
	v4l2BufferCount = 4
	// v4l2PollMillis is how soon a silent camera notices that it should stop.
	v4l2PollMillis = 200
)

// v4l2 reads a USB camera through buffers shared with the kernel.
type v4l2 struct {
	ctx     context.Context
	fd      int
	mode    v4l2Mode
	buffers [][]byte
}

// v4l2Mode is what a camera agreed to when asked for one pixel format.
type v4l2Mode struct {
	fourCC string
	layout layout
	fps    float64
}

func openV4L2(ctx context.Context, path string, s configs.Camera) (driver, error) {
	return withinBandwidth(func(formats ...string) (driver, error) { return openV4L2As(ctx, path, s, formats...) })
}

var errNoBandwidth = errors.New("the USB bus has no bandwidth left; give each USB camera a smaller width and height, or use another port")

// withinBandwidth falls back on MJPEG, since one camera's raw frames can fill most of a USB 2 bus.
func withinBandwidth(open func(formats ...string) (driver, error)) (driver, error) {
	d, err := open("YUYV", "NV12", "YU12", "MJPG", "JPEG", "GREY")
	if errors.Is(err, errNoBandwidth) {
		if compressed, err := open("MJPG", "JPEG"); err == nil {
			return compressed, nil
		}
	}
	return d, err
}

// openV4L2As takes formats in order of preference.
func openV4L2As(ctx context.Context, path string, s configs.Camera, formats ...string) (driver, error) {
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC|unix.O_NOCTTY, 0)
	if err != nil {
		return nil, explainV4L2(err)
	}
	v := &v4l2{ctx: ctx, fd: fd}
	if err := v.start(s, formats); err != nil {
		_ = v.Close()
		return nil, explainV4L2(err)
	}
	return v, nil
}

func explainV4L2(err error) error {
	switch {
	case errors.Is(err, unix.ENOENT):
		if others, _ := filepath.Glob("/dev/v4l/by-id/*-index0"); len(others) > 0 {
			return fmt.Errorf("there is no such camera; these are plugged in: %s", strings.Join(others, ", "))
		}
		return errors.New("there is no such camera; plug it in, or use the source rpicam for a Pi camera")
	case errors.Is(err, unix.EACCES):
		return fmt.Errorf("%w; add this user to the video group", err)
	case errors.Is(err, unix.EBUSY):
		return errors.New("another program is using the camera; stop it")
	case errors.Is(err, unix.ENODEV):
		return errors.New("the camera was unplugged")
	case errors.Is(err, unix.ENOSPC):
		return errNoBandwidth
	}
	return err
}

func (v *v4l2) start(s configs.Camera, formats []string) error {
	var c v4l2Capability
	err := ioctl(v.fd, vidiocQueryCap, &c)
	if name := unix.ByteSliceToString(c.driver[:]); name == "unicam" || name == "rp1-cfe" {
		return errors.New("this is the Pi camera's raw sensor; use the source rpicam")
	}
	if need := uint32(v4l2VideoCapture | v4l2CapStreaming); err != nil || c.deviceCaps&need != need {
		return errors.New("this device does not capture video; a USB camera has two, so try the one with the lower number")
	}
	if v.mode, err = v.bestMode(s, formats); err != nil {
		return err
	}
	if err := v.mapBuffers(); err != nil {
		return fmt.Errorf("setting up the camera's buffers: %w", err)
	}
	kind := uint32(v4l2VideoCapture)
	return ioctl(v.fd, vidiocStreamOn, &kind)
}

// bestMode sets the format that comes nearest to the size and then the rate
// asked for. The earlier format wins a tie, and grey is a last resort.
func (v *v4l2) bestMode(s configs.Camera, formats []string) (v4l2Mode, error) {
	var modes []v4l2Mode
	for _, fourCC := range formats {
		m, err := v.setMode(fourCC, s)
		if err != nil && !errors.Is(err, unix.EINVAL) {
			return m, err
		}
		// A camera without the format answers with another.
		if m.fourCC == fourCC && (fourCC != "GREY" || len(modes) == 0) {
			modes = append(modes, m)
		}
	}
	if len(modes) == 0 {
		return v4l2Mode{}, errors.New("the camera offers none of YUYV, NV12, YUV 4:2:0, MJPEG and grey")
	}
	sizeError := func(m v4l2Mode) int {
		dx, dy := m.layout.w-s.Width, m.layout.h-s.Height
		return dx*dx + dy*dy
	}
	best := slices.MinFunc(modes, func(a, b v4l2Mode) int {
		return cmp.Or(sizeError(a)-sizeError(b), cmp.Compare(min(b.fps, s.FPS), min(a.fps, s.FPS)))
	})
	if err := best.layout.check(); err != nil {
		return best, err
	}
	return v.setMode(best.fourCC, s)
}

func (v *v4l2) setMode(fourCC string, s configs.Camera) (v4l2Mode, error) {
	f := v4l2Format{
		kind: v4l2VideoCapture, width: uint32(s.Width), height: uint32(s.Height),
		fourCC: [4]byte([]byte(fourCC)), field: v4l2FieldNone, private: v4l2ExtendedFields,
	}
	if err := ioctl(v.fd, vidiocSetFormat, &f); err != nil {
		return v4l2Mode{}, err
	}
	m := v4l2Mode{fourCC: string(f.fourCC[:]), layout: f.layout(), fps: s.FPS}
	// Not every camera lets its rate be set.
	p := v4l2StreamParameters{kind: v4l2VideoCapture, seconds: 1000, frames: uint32(s.FPS * 1000)}
	if ioctl(v.fd, vidiocSetParameters, &p) == nil && p.seconds > 0 && p.frames > 0 {
		m.fps = float64(p.frames) / float64(p.seconds)
	}
	return m, nil
}

func (f *v4l2Format) layout() layout {
	l := layout{w: int(f.width), h: int(f.height), shiftX: 1, shiftY: 1, encoding: picture.YCbCrLimited}
	l.stride = max(int(f.bytesPerLine), l.w)
	if f.quantization == v4l2RangeFull || f.quantization == v4l2RangeDefault && f.colorspace == v4l2ColorspaceJPEG {
		l.encoding = picture.YCbCrFull
	}
	switch string(f.fourCC[:]) {
	case "YUYV":
		l.format, l.stride = formatYUYV, max(l.stride, 2*l.w)
	case "NV12":
		l.format = formatNV12
	case "GREY":
		l.format = formatGrey
	case "MJPG", "JPEG":
		l.format = formatImage
	}
	return l
}

func (v *v4l2) mapBuffers() error {
	request := v4l2RequestBuffers{count: v4l2BufferCount, kind: v4l2VideoCapture, memory: v4l2MemoryMmap}
	if err := ioctl(v.fd, vidiocRequestBuffers, &request); err != nil {
		return err
	}
	for i := range request.count {
		b := v4l2Buffer{index: i, kind: v4l2VideoCapture, memory: v4l2MemoryMmap}
		if err := ioctl(v.fd, vidiocQueryBuffer, &b); err != nil {
			return err
		}
		mapped, err := unix.Mmap(v.fd, int64(uint32(b.offset)), int(b.length), unix.PROT_READ, unix.MAP_SHARED)
		if err != nil {
			return err
		}
		v.buffers = append(v.buffers, mapped)
		if err := ioctl(v.fd, vidiocQueue, &b); err != nil {
			return err
		}
	}
	return nil
}

// next copies the frame out, so that the camera gets its buffer back at once.
func (v *v4l2) next(p *packet) error {
	b := v4l2Buffer{kind: v4l2VideoCapture, memory: v4l2MemoryMmap}
	if err := v.dequeue(&b); err != nil {
		return explainV4L2(err)
	}
	p.layout, p.data = v.mode.layout, p.data[:0]
	// A frame that lost USB packets is left empty, and so counts as broken.
	if mapped := v.buffers[b.index]; b.flags&v4l2BufferError == 0 {
		p.data = append(p.data, mapped[:min(int(b.bytesUsed), len(mapped))]...)
	}
	return explainV4L2(ioctl(v.fd, vidiocQueue, &b))
}

func (v *v4l2) dequeue(b *v4l2Buffer) error {
	for v.ctx.Err() == nil {
		if err := ioctl(v.fd, vidiocDequeue, b); !errors.Is(err, unix.EAGAIN) {
			return err
		}
		// Whatever ended the wait, the next attempt reports it.
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(v.fd), Events: unix.POLLIN}}, v4l2PollMillis)
	}
	return v.ctx.Err()
}

func (v *v4l2) rate() float64 { return v.mode.fps }

// Close also stops the stream: the kernel does that when the last reference goes.
func (v *v4l2) Close() error {
	var err error
	for _, mapped := range v.buffers {
		err = errors.Join(err, unix.Munmap(mapped))
	}
	return errors.Join(err, unix.Close(v.fd))
}
