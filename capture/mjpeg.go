package capture

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kovidgoyal/imaging/jpeg"

	"edged/internal/photo"
	"edged/internal/picture"
)

// JPEG markers. Each follows a 0xFF byte.
const (
	markerFirstRestart = 0xD0
	markerLastRestart  = 0xD7
	markerStart        = 0xD8
	markerEnd          = 0xD9
)

// maxJPEGGap bounds what may lie between two frames: boundaries, headers and padding.
const maxJPEGGap = 1 << 20

var (
	errNoJPEG    = errors.New("it sends no JPEG frames")
	errLargeJPEG = fmt.Errorf("a frame is larger than %d MB; choose a smaller size on the camera", maxJPEGBytes>>20)
)

// jpegScanner cuts a byte stream into JPEGs by their own markers. Cameras get
// multipart boundaries and lengths wrong too often for those to be trusted.
type jpegScanner struct {
	r *bufio.Reader
	// started is set when the next frame's start marker has been read already.
	started bool
}

// next returns one JPEG in buf's memory, as soon as its last byte arrives.
// A frame with no end marker ends where the next begins; the decoder finds out whether it is whole.
func (s *jpegScanner) next(buf []byte) ([]byte, error) {
	if err := s.findStart(buf); err != nil {
		return buf, err
	}
	buf = append(buf[:0], 0xFF, markerStart)
	for {
		var err error
		if buf, err = s.throughMarker(buf, maxJPEGBytes); err != nil {
			return buf, cutShort(err)
		}
		switch marker := buf[len(buf)-1]; {
		case marker == markerStart || marker == markerEnd:
			if s.started = marker == markerStart; s.started {
				buf[len(buf)-1] = markerEnd
			}
			return buf, nil
		case marker >= 0xC0 && (marker < markerFirstRestart || marker > markerLastRestart):
			// Segments are skipped by length: an EXIF thumbnail has markers of its own.
			if buf, err = s.segment(buf); err != nil {
				return buf, cutShort(err)
			}
		}
	}
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errShortFrame
	}
	return err
}

func (s *jpegScanner) findStart(scratch []byte) (err error) {
	for scratch = scratch[:0]; !s.started; s.started = scratch[len(scratch)-1] == markerStart {
		if scratch, err = s.throughMarker(scratch, maxJPEGGap); errors.Is(err, errLargeJPEG) {
			return errNoJPEG
		} else if err != nil {
			return err
		}
	}
	s.started = false
	return nil
}

// throughMarker appends bytes up to and including the next marker.
func (s *jpegScanner) throughMarker(buf []byte, limit int) ([]byte, error) {
	for len(buf) <= limit {
		chunk, err := s.r.ReadSlice(0xFF)
		buf = append(buf, chunk...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return buf, err
		}
		marker, err := s.r.ReadByte()
		if err != nil || marker != 0xFF {
			return append(buf, marker), err
		}
		_ = s.r.UnreadByte() // the first 0xFF was fill
	}
	return buf, errLargeJPEG
}

func (s *jpegScanner) segment(buf []byte) ([]byte, error) {
	head, err := s.r.Peek(2)
	if err != nil {
		return buf, err
	}
	start, length := len(buf), int(binary.BigEndian.Uint16(head))
	buf = slices.Grow(buf, length)[:start+length]
	_, err = io.ReadFull(s.r, buf[start:])
	return buf, err
}

// decodeFrameImage keeps JPEGs away from [photo.Decode], where a frame would
// wait its turn behind a large upload.
func decodeFrameImage(ctx context.Context, frame []byte) (*picture.Picture, error) {
	if !bytes.HasPrefix(frame, []byte{0xFF, markerStart}) {
		return photo.Decode(ctx, bytes.NewReader(frame))
	}
	size, err := jpeg.DecodeConfig(bytes.NewReader(frame))
	if err != nil {
		return nil, err
	}
	if err := (layout{w: size.Width, h: size.Height}).check(); err != nil {
		return nil, err
	}
	return photo.DecodeHere(frame)
}
