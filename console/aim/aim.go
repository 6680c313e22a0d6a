// Package aim tells an owner whether a camera shows faces large, level and lit enough, and what to change.
//
// It keeps a few numbers about each of a camera's latest visits, in memory, and no picture.
package aim

import (
	"context"
	"image"
	"math"
	"sync"

	"edged/console/api"
	"edged/inference"
	"edged/internal/event"
	"edged/internal/picture"
)

const (
	// Few visits are kept, so that moving the camera soon shows.
	keptVisits  = 9
	leastVisits = 3
	// cropSpan is the side of a visit's crop in face sizes.
	cropSpan = 2.5
)

// measure is how a visit showed its face at its best.
type measure struct {
	size       float64 // pixels
	turn, roll float64 // degrees; roll is clockwise
	// nose is how far the nose's tip lies from the eyes towards the mouth. It grows when the camera looks down.
	nose float64
	// Brightness is from 0 to 255.
	highlights, middle, behind float64
}

// Judge hears of visits. It is safe for concurrent use.
type Judge struct {
	model func() *inference.Model
	ended chan event.News

	mu       sync.Mutex
	measures map[string][]measure // by camera
}

// New returns a Judge that Run has yet to serve.
func New(model func() *inference.Model) *Judge {
	return &Judge{model: model, ended: make(chan event.News, keptVisits), measures: map[string][]measure{}}
}

// Receive passes over the visits of a crowd, for which the cameras need the time.
func (j *Judge) Receive(n event.News) {
	if n.Step == event.Ended && n.Crop != nil && !n.Picture {
		select {
		case j.ended <- n:
		default:
		}
	}
}

// Run measures visits until ctx ends.
func (j *Judge) Run(ctx context.Context) {
	for {
		select {
		case n := <-j.ended:
			if m, err := measureCrop(j.model(), n.Crop); err == nil {
				j.add(n.Camera, m)
			}
		case <-ctx.Done():
			return
		}
	}
}

func (j *Judge) add(camera string, m measure) {
	j.mu.Lock()
	defer j.mu.Unlock()
	all := j.measures[camera]
	j.measures[camera] = append(all[max(0, len(all)+1-keptVisits):], m)
}

// Forget starts afresh for a camera whose view has changed.
func (j *Judge) Forget(camera string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	delete(j.measures, camera)
}

// Of returns nil until a camera has had enough visits.
func (j *Judge) Of(camera string) *api.Aim {
	j.mu.Lock()
	defer j.mu.Unlock()
	all := j.measures[camera]
	if len(all) < leastVisits {
		return nil
	}
	usual := typical(all)
	return &api.Aim{Visits: len(all), Findings: []api.AimFinding{usual.onSize(), usual.onAngle(), usual.onLight()}}
}

func measureCrop(model *inference.Model, crop *picture.Picture) (measure, error) {
	f, err := model.InCrop(crop)
	if err != nil {
		return measure{}, err
	}
	at := func(points ...int) (mean complex128) {
		for _, i := range points {
			mean += complex(float64(f.Shape[i].X), float64(f.Shape[i].Y))
		}
		return mean / complex(float64(len(points)), 0)
	}
	eyes, nose, mouth := at(0, 1), at(2), at(3, 4)
	down := mouth - eyes
	m := measure{
		size: float64(crop.W) / cropSpan, turn: float64(f.Turn()),
		roll: math.Atan2(-real(down), imag(down)) * 180 / math.Pi, nose: real((nose - eyes) / down),
	}
	face := brightness(crop, f.Box.Rect().Inset(int(f.Box.Size()/6)))
	m.highlights, m.middle = quantile(face, 0.95), quantile(face, 0.5)
	m.behind = quantile(brightness(crop, crop.Bounds()), 0.75)
	return m, nil
}

// brightness samples a part of a picture by its brightest channel, which depends on the skin's colour less than luma does.
func brightness(p *picture.Picture, part image.Rectangle) (levels []float64) {
	const side = 24
	pixels := p.Scaled(part, side, side).RGBA().Pix
	for i := 0; i < len(pixels); i += 4 {
		levels = append(levels, float64(max(pixels[i], pixels[i+1], pixels[i+2])))
	}
	return levels
}
