package capture

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"edged/internal/picture"
)

const (
	// maxY4MLine bounds a header. The reader's buffer is no larger, so that
	// nearly all pixels are read straight into the packet.
	maxY4MLine = 1024
	// A stream with no real frame rate gives none, or its time base: WebM says 1000.
	maxRate     = 500
	unknownRate = 25
)

// y4m reads a YUV4MPEG2 stream: a header line, then a FRAME line before each raw frame.
type y4m struct {
	io.Closer
	r      *bufio.Reader
	layout layout
	fps    float64
}

func openY4MFile(ctx context.Context, path string) (driver, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return newY4M(interruptible{f, context.AfterFunc(ctx, func() { _ = f.Close() })})
}

// interruptible is a file that its context closes, since a named pipe can block for ever.
type interruptible struct {
	*os.File
	stop func() bool
}

func (f interruptible) Close() error {
	if !f.stop() {
		return nil
	}
	return f.File.Close()
}

// newY4M reads the header. It closes r if that fails.
func newY4M(r io.ReadCloser) (driver, error) {
	y := &y4m{Closer: r, r: bufio.NewReaderSize(r, maxY4MLine)}
	if err := y.readHeader(); err != nil {
		_ = r.Close()
		return nil, err
	}
	return y, nil
}

func (y *y4m) readHeader() error {
	line, err := y.r.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return err
	}
	if len(line) == 0 {
		return errors.New("there is no video in it")
	}
	fields, ok := strings.CutPrefix(string(line), "YUV4MPEG2 ")
	if err != nil || !ok {
		return errors.New("it does not start with a Y4M header")
	}
	y.layout = layout{shiftX: 1, shiftY: 1, encoding: picture.YCbCrLimited}
	y.fps = unknownRate
	for field := range strings.FieldsSeq(fields) {
		if err := y.set(field[0], field[1:]); err != nil {
			return fmt.Errorf("the Y4M header has %q: %w", field, err)
		}
	}
	y.layout.stride = y.layout.w
	return y.layout.check()
}

func (y *y4m) set(key byte, value string) (err error) {
	switch key {
	case 'W':
		y.layout.w, err = strconv.Atoi(value)
	case 'H':
		y.layout.h, err = strconv.Atoi(value)
	case 'F':
		var frames, seconds uint32
		_, err = fmt.Sscanf(value, "%d:%d", &frames, &seconds)
		if fps := float64(frames) / float64(seconds); fps >= 1.0/3600 && fps <= maxRate {
			y.fps = fps
		}
	case 'A':
		var w, h uint32
		if _, err = fmt.Sscanf(value, "%d:%d", &w, &h); w > 0 && h > 0 {
			y.layout.pixelShape = float64(w) / float64(h)
		}
	case 'C':
		err = y.setSampling(value)
	case 'X':
		if value == "COLORRANGE=FULL" {
			y.layout.encoding = picture.YCbCrFull
		}
	}
	return err
}

func (y *y4m) setSampling(name string) error {
	switch name {
	case "420", "420jpeg", "420mpeg2", "420paldv":
	case "422":
		y.layout.shiftY = 0
	case "444":
		y.layout.shiftX, y.layout.shiftY = 0, 0
	case "mono":
		y.layout.format = formatGrey
	default:
		return errors.New("only 8-bit 420, 422, 444 and mono are read; convert it with ffmpeg -pix_fmt yuv420p")
	}
	return nil
}

func (y *y4m) rate() float64 { return y.fps }

func (y *y4m) next(p *packet) error {
	line, err := y.r.ReadSlice('\n')
	switch {
	case err != nil && len(line) == 0:
		return err
	case errors.Is(err, io.EOF):
		return errShortFrame
	case err != nil || !bytes.HasPrefix(line, []byte("FRAME")):
		return errors.New("the Y4M stream is damaged: a frame does not start where it should")
	}
	if err = p.readRaw(y.r, y.layout); errors.Is(err, io.EOF) {
		return errShortFrame
	}
	return err
}
