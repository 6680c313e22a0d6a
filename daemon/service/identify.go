package service

import (
	"cmp"
	"context"
	"io"
	"runtime/debug"
	"slices"

	"edged/configs"
	"edged/console/api"
	"edged/console/monitor"
	"edged/gallery"
	"edged/inference/face"
	"edged/internal/photo"
	"edged/internal/picture"
	"edged/visit"
)

// largePhoto is the number of pixels from which memory is given back at once.
const largePhoto = 4_000_000

// Identifier names the faces in photos. It needs only an index, not an open gallery.
type Identifier struct {
	index func() *gallery.Index
	rules visit.Rules
	slots chan struct{}
}

// NewIdentifier returns an Identifier that holds at most photos decoded photos at a time.
func NewIdentifier(index func() *gallery.Index, recognition configs.Recognition, photos int) *Identifier {
	return &Identifier{index: index, rules: visit.RulesOf(recognition), slots: make(chan struct{}, photos)}
}

// Identify implements [api.Gallery].
func (id *Identifier) Identify(ctx context.Context, file io.Reader) ([]api.Face, error) {
	p, release, err := id.decode(ctx, file)
	if err != nil {
		return nil, err
	}
	defer release()
	sightings := visit.Identify(id.index(), p, id.rules)
	slices.SortFunc(sightings, func(a, b visit.Sighting) int { return cmp.Compare(a.Box.Centre().X, b.Box.Centre().X) })
	faces := make([]api.Face, len(sightings))
	for i, seen := range sightings {
		seen.Box = enlarged(seen.Box, p.Reduction)
		faces[i] = monitor.FaceOf(seen)
	}
	return faces, nil
}

// decode waits for a slot, which release gives back.
func (id *Identifier) decode(ctx context.Context, file io.Reader) (p *picture.Picture, release func(), err error) {
	select {
	case id.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	if p, err = photo.Decode(ctx, file); err != nil {
		<-id.slots
		return nil, nil, refusal(err)
	}
	large := p.W*p.H > largePhoto
	return p, func() {
		if large {
			// A daemon allocates so little that the collector would not come by for minutes.
			debug.FreeOSMemory()
		}
		<-id.slots
	}, nil
}

// enlarged takes a box in a photo that was shrunk back to the file's own pixels.
func enlarged(b face.Box, reduction int) face.Box {
	r := float32(reduction)
	return face.Box{X: b.X * r, Y: b.Y * r, W: b.W * r, H: b.H * r}
}
