// Package demo renders a doorbell camera's view of the built-in people walking up to a house,
// and the contact sheet of what edged made of them.
package demo

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"time"

	"edged/capture"
	"edged/internal/people"
	"edged/internal/picture"
)

// The scene's format.
const (
	Width  = 640
	Height = 360
	FPS    = 10
)

// A visit is a walk and then an empty street, for long enough that edged ends the visit.
const (
	walkFrames     = 6 * FPS
	FramesPerVisit = walkFrames + 2*FPS
)

// Residents returns the people whom the demo enrols.
func Residents() []people.Person { return []people.Person{people.Ada, people.Ben, people.Cleo} }

// Visitors returns who walks up in the demo, in order. Dan is a stranger.
func Visitors() []people.Person {
	return []people.Person{people.Ada, people.Ben, people.Dan, people.Cleo}
}

// Scene is a [capture.Source] in which each visitor in turn appears in the garden with their
// head turned, walks up, smiles at the camera and passes it. Nobody shows the enrolled picture.
type Scene struct {
	visitors []people.Person
	next     int

	street, frame *picture.Picture
	figure        *figure
	sampler       picture.Sampler
	colour, cover picture.Floats
}

// NewScene returns a scene of FramesPerVisit frames for each visitor.
func NewScene(visitors ...people.Person) *Scene {
	return &Scene{visitors: visitors, street: street(), frame: picture.New(Width, Height, picture.RGB, 0, 0)}
}

// Read renders the next frame.
func (s *Scene) Read() (picture.Frame, error) {
	if s.next >= len(s.visitors)*FramesPerVisit {
		return picture.Frame{}, io.EOF
	}
	return s.render(), nil
}

// Close does nothing.
func (s *Scene) Close() error { return nil }

// render goes round again after the last visitor.
func (s *Scene) render() picture.Frame {
	index := s.next
	s.next++
	for c, plane := range s.street.Planes {
		copy(s.frame.Planes[c].Pix, plane.Pix)
	}
	if visit, step := index/FramesPerVisit%len(s.visitors), index%FramesPerVisit; step < walkFrames {
		view, place := walk(float64(step)/FPS, visit%2 == 1)
		if person := s.visitors[visit]; s.figure == nil || s.figure.person != person || s.figure.view != view {
			s.figure = newFigure(person, view)
		}
		s.paste(place)
	}
	return picture.Frame{Picture: s.frame, Index: index, At: time.Duration(index) * time.Second / FPS}
}

// walk returns the view that a visitor shows after some seconds, and where their figure is.
func walk(seconds float64, fromRight bool) (people.Shot, picture.Affine) {
	const eyeLevel = 0.46 * Height
	marks := []struct {
		seconds, x, faceSize float64
		facing               bool
	}{
		{0, 110, 36, false}, {1.4, 220, 48, false}, {2.6, 305, 70, true},
		{3.1, 322, 80, true}, {5, 324, 82, false}, {6, Width + 130, 100, false},
	}
	for marks[1].seconds <= seconds {
		marks = marks[1:]
	}
	from, to := marks[0], marks[1]
	share := (seconds - from.seconds) / (to.seconds - from.seconds)
	x, size := from.x+share*(to.x-from.x), from.faceSize+share*(to.faceSize-from.faceSize)
	view, stride := people.Right, 1.0
	if fromRight {
		view, x = people.Left, Width-x
	}
	if from.facing {
		view, stride = people.Smiling, 0.3
	}
	const stepsPerSecond = 1.7
	phase := math.Pi * stepsPerSecond * seconds
	sin, cos := math.Sincos(0.015 * stride * math.Sin(phase))
	a, b := float32(size/figureFace*cos), float32(size/figureFace*sin)
	y := eyeLevel + 0.05*stride*size*math.Cos(2*phase)
	return view, picture.Affine{A: 1, C: -people.Side / 2, E: 1, F: -figureEyes}.
		Then(picture.Affine{A: a, B: -b, C: float32(x), D: b, E: a, F: float32(y)})
}

// paste lays the figure over the frame.
func (s *Scene) paste(place picture.Affine) {
	corner, reach := place.Apply(picture.Point{}), place.Scale()*people.Side
	left, right := max(int(corner.X-reach/8), 0), min(int(corner.X+reach*9/8), Width)
	top := max(int(corner.Y), 0)
	if left >= right {
		return
	}
	w, h := right-left, Height-top
	toFigure := picture.Affine{A: 1, C: float32(left), E: 1, F: float32(top)}.Then(place.Inverse())
	s.colour.Resize(w, h)
	s.cover.Resize(w, h)
	s.sampler.Warp(&s.colour, s.figure.colour, toFigure, picture.Range{Scale: 1})
	s.sampler.Warp(&s.cover, s.figure.cover, toFigure, picture.Range{Scale: 1.0 / 255})
	for c, plane := range s.frame.Planes {
		colour, cover := s.colour.Plane(c), s.cover.Plane(0)
		for y := range h {
			row := plane.Pix[(top+y)*Width+left:][:w]
			for x, behind := range row {
				row[x] = uint8(min(int(colour[y*w+x]+(1-cover[y*w+x])*float32(behind)+0.5), 255))
			}
		}
	}
}

// Live returns the scene as a camera would give it: at its frame rate, and again and again
// until ctx ends. The scene needs a visitor.
func (s *Scene) Live(ctx context.Context) capture.Source {
	return &live{ctx, s, time.NewTicker(time.Second / FPS)}
}

type live struct {
	ctx    context.Context
	scene  *Scene
	frames *time.Ticker
}

func (l *live) Read() (picture.Frame, error) {
	select {
	case <-l.ctx.Done():
		return picture.Frame{}, io.EOF
	case <-l.frames.C:
		return l.scene.render(), nil
	}
}

func (l *live) Close() error {
	l.frames.Stop()
	return nil
}

// WriteY4M writes the frames that have not been read as a YUV4MPEG2 video.
func (s *Scene) WriteY4M(to io.Writer) error {
	w := bufio.NewWriter(to)
	fmt.Fprintf(w, "YUV4MPEG2 W%d H%d F%d:1 Ip A1:1 C420jpeg XCOLORRANGE=FULL\n", Width, Height, FPS)
	for frame, end := s.Read(); end == nil; frame, end = s.Read() {
		fmt.Fprint(w, "FRAME\n")
		for _, plane := range frame.Picture.YCbCr420().Planes {
			if _, err := w.Write(plane.Pix); err != nil {
				return err
			}
		}
	}
	return w.Flush()
}
