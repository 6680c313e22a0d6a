package face

import (
	"cmp"
	"image"
	"math"
	"slices"

	"edged/internal/picture"
)

// MaxFaces is the most faces that one search returns: the surest ones.
const MaxFaces = 128

const (
	cell      = 4  // input pixels for each anchor
	sideStep  = 32 // the input's sides are multiples of this
	regressed = 16 // values for each anchor

	leastLogit = -1.0 // a score of 0.27: at 0.5 a tenth of 16 px faces are missed, and the mesh removes what is no face
	mostCells  = 8192 // above threshold in one run; bounds the merging on a picture full of face-like noise

	// The detector was trained at 192×192, so each level of the search keeps faces up to largestAtLevel input pixels,
	// and the next, levelStep times coarser, takes over.
	largestAtLevel = 96
	levelStep      = 3

	// A larger region is searched in tiles, which bounds the network's scratch memory.
	tileW, tileH = 640, 480
	tileOverlap  = 96
	mostPixels   = 1920 * 1088 // at the finest level; a larger region is shrunk to this

	focusSide = 96
)

// Search appends proposals for the faces in a region, the surest first. It looks at the region shrunk by the given
// factor, where it sees faces from about 12 px, and at coarser copies for large faces.
func (f *Finder) Search(dst []Detection, p *picture.Picture, region image.Rectangle, shrink float32) []Detection {
	w, h := float32(region.Dx()), float32(region.Dy())
	shrink = max(shrink, float32(math.Sqrt(float64(w*h/mostPixels))))
	f.cells = f.cells[:0]
	for ; ; shrink *= levelStep {
		f.searchLevel(p, region, shrink)
		if min(w, h)/shrink <= largestAtLevel {
			break
		}
	}
	return append(dst, f.merge()...)
}

func (f *Finder) searchLevel(p *picture.Picture, region image.Rectangle, shrink float32) {
	w, h := float32(region.Dx())/shrink, float32(region.Dy())/shrink
	columns, inputW := tiles(w, tileW)
	rows, inputH := tiles(h, tileH)
	for row := range rows {
		for column := range columns {
			f.detect(p, inputW, inputH, picture.Affine{
				A: shrink, C: float32(region.Min.X) + shrink*tileStart(w, inputW, column, columns),
				E: shrink, F: float32(region.Min.Y) + shrink*tileStart(h, inputH, row, rows),
			})
		}
	}
}

// tiles returns how many overlapping tiles cover a length, and their side.
func tiles(length float32, longest int) (count, side int) {
	ceil := func(v float32) int { return max(1, int(math.Ceil(float64(v)))) }
	count = ceil((length - tileOverlap) / float32(longest-tileOverlap))
	return count, sideStep * ceil(((length-tileOverlap)/float32(count)+tileOverlap)/sideStep)
}

// tileStart is in whole pixels, so that a picture searched at its own size is not blurred.
func tileStart(length float32, side, index, count int) float32 {
	spare := length - float32(side)
	if count == 1 {
		return float32(int(spare / 2))
	}
	return float32(int(spare * float32(index) / float32(count-1)))
}

// Focus detects again in a small upright window around a guess, and returns the face nearest to the guess.
// It costs a fraction of a search, so it is also how a face is followed from frame to frame.
func (f *Finder) Focus(p *picture.Picture, guess Detection) (Detection, bool) {
	f.cells = f.cells[:0]
	span := float32(2.2)
	if guess.Box.Size() < tinySize {
		span = 2.8
	}
	f.detect(p, focusSide, focusSide, guess.window(focusSide, span, false))
	var best Detection
	bestMatch := float32(0.1)
	for _, d := range f.merge() {
		if match := d.Box.intersectionOverUnion(guess.Box); match > bestMatch {
			best, bestMatch = d, match
		}
	}
	return best, best.Score > 0
}

// detect runs the network on one window and appends the anchors that fired to f.cells, in picture pixels.
func (f *Finder) detect(p *picture.Picture, w, h int, toPicture picture.Affine) {
	f.input.Resize(w, h)
	f.sampler.Warp(&f.input, p, toPicture, picture.Range{Scale: 1 / 127.5, Offset: -1})
	outputs := f.detector.RunWhere(f.input.Pix, w, h, leastLogit)
	for i, logit := range outputs[0] {
		if !(logit >= leastLogit) || len(f.cells) == mostCells {
			continue
		}
		v := outputs[1][i*regressed:][:regressed]
		x, y := (float32(i%(w/cell))+0.5)*cell, (float32(i/(w/cell))+0.5)*cell
		d := Detection{
			Box:   Square(picture.Point{X: x + v[0], Y: y + v[1]}, (v[2]+v[3])/2),
			Score: 1 / (1 + float32(math.Exp(float64(-logit)))),
		}
		for k := range d.Points {
			d.Points[k] = picture.Point{X: x + v[4+2*k], Y: y + v[5+2*k]}
		}
		if size := d.Box.Size(); size > cell && size < 1.25*largestAtLevel {
			f.cells = append(f.cells, d.Moved(toPicture))
		}
	}
}

// merge replaces each cluster of overlapping anchors by its score-weighted mean.
func (f *Finder) merge() []Detection {
	slices.SortStableFunc(f.cells, func(a, b Detection) int { return cmp.Compare(b.Score, a.Score) })
	f.merged = f.merged[:0]
	for rest := f.cells; len(rest) > 0 && len(f.merged) < MaxFaces; {
		top, mean, weight, kept := rest[0], rest[0], rest[0].Score, 0
		for _, d := range rest[1:] {
			if d.Box.intersectionOverUnion(top.Box) > 0.3 {
				weight += d.Score
				mean.blend(d, d.Score/weight)
			} else {
				rest[kept] = d
				kept++
			}
		}
		f.merged, rest = append(f.merged, mean), rest[:kept]
	}
	return f.merged
}

// blend moves the detection the given share of the way to another.
func (d *Detection) blend(o Detection, share float32) {
	mix := func(a, b picture.Point) picture.Point {
		return picture.Point{X: a.X + share*(b.X-a.X), Y: a.Y + share*(b.Y-a.Y)}
	}
	d.Box = Square(mix(d.Box.Centre(), o.Box.Centre()), d.Box.Size()+share*(o.Box.Size()-d.Box.Size()))
	for i := range d.Points {
		d.Points[i] = mix(d.Points[i], o.Points[i])
	}
}
