package visit

import (
	"image"
	"time"

	"edged/inference"
	"edged/inference/face"
	"edged/internal/picture"
)

// A sweep searches, at one scale, the blocks that moved since it last searched them. It may spend only so many
// pixels a second, so a small movement is searched at once and a large one a little later; nothing is forgotten.
type sweep struct {
	shrink  float32
	refill  time.Duration // to earn the pixels of one whole frame
	pending blocks
	credit  float32 // in frames
	last    time.Duration
}

// Even the smallest movements are searched no more often than this.
const sweepPause = 190 * time.Millisecond

// scout looks for new faces where something moved.
type scout struct {
	// The fine sweep sees faces from 12 px. The coarse one is nine times cheaper, so near faces never wait long.
	fine, coarse sweep
	masked       blocks
	at           time.Duration
	regions      []image.Rectangle
	proposals    []face.Detection
}

func (s *scout) restart(bounds image.Rectangle, at time.Duration) {
	s.fine = sweep{shrink: 1, refill: time.Second, pending: newBlocks(bounds), credit: 1, last: at - sweepPause}
	s.coarse = sweep{shrink: 3, refill: sweepPause, pending: newBlocks(bounds), credit: 1, last: at - sweepPause}
	s.masked, s.at = newBlocks(bounds), at
}

// mask stops movement from counting in blocks that lie wholly in a mask.
func (s *scout) mask(masks []Polygon) {
	for i := range s.masked.marked {
		r := s.masked.block(i)
		s.masked.marked[i] = true
		for _, corner := range [...]image.Point{r.Min, r.Max, {r.Min.X, r.Max.Y}, {r.Max.X, r.Min.Y}} {
			at := fraction(picture.Point{X: float32(corner.X), Y: float32(corner.Y)}, s.masked.bounds)
			s.masked.marked[i] = s.masked.marked[i] && inAny(masks, at)
		}
	}
}

// search notes a frame's movement and returns proposals, valid until the next call.
func (s *scout) search(model *inference.Model, p *picture.Picture, at time.Duration, moved *blocks) []face.Detection {
	for i, marked := range moved.marked {
		if marked && !s.masked.marked[i] {
			s.fine.pending.marked[i], s.coarse.pending.marked[i] = true, true
		}
	}
	for _, w := range [...]*sweep{&s.fine, &s.coarse} {
		w.credit = min(1, w.credit+float32(at-s.at)/float32(w.refill))
	}
	s.at, s.proposals = at, s.proposals[:0]
	if s.run(&s.fine, model, p) {
		// A search includes all coarser scales.
		clear(s.coarse.pending.marked)
		s.coarse.last = at
	} else {
		s.run(&s.coarse, model, p)
	}
	return s.proposals
}

func (s *scout) run(w *sweep, model *inference.Model, p *picture.Picture) bool {
	if s.at-w.last < sweepPause {
		return false
	}
	s.regions = w.pending.regions(s.regions[:0])
	area := 0
	for _, r := range s.regions {
		area += r.Dx() * r.Dy()
	}
	cost := float32(area) / float32(p.W*p.H)
	if area == 0 || cost > w.credit {
		return false
	}
	for _, r := range s.regions {
		s.proposals = model.Search(s.proposals, p, r, w.shrink)
	}
	clear(w.pending.marked)
	w.credit, w.last = w.credit-cost, s.at
	return true
}
