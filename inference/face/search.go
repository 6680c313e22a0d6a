package face

import (
	"image"
	"iter"
	"math"

	"edged/internal/picture"
)

const (
	// The detector was trained at 192×192, so each level of the search is for faces up to largestAtLevel input pixels,
	// and the next, levelStep times coarser, takes over.
	largestAtLevel = 96
	levelStep      = 3

	// A larger region is searched in tiles, which bounds the network's scratch memory and lets cores share the work.
	// A face too large for the overlap is found whole at the next level.
	tileW, tileH = 448, 480
	tileOverlap  = 64
	mostPixels   = 1920 * 1088 // at the finest level; a larger region is shrunk to this
)

// Tile is one run of the detector.
type Tile struct {
	w, h      int
	toPicture picture.Affine
}

// Pixels is the area of the detector's input.
func (t Tile) Pixels() int { return t.w * t.h }

// Tiles yields the runs that search a region: shrunk by the given factor, where faces show from about 12 px, and
// then ever coarser for large faces.
func Tiles(region image.Rectangle, shrink float32) iter.Seq[Tile] {
	return func(yield func(Tile) bool) {
		for scale := max(shrink, leastShrink(region)); level(region, scale, yield); scale *= levelStep {
			if float32(min(region.Dx(), region.Dy()))/scale <= largestAtLevel {
				return
			}
		}
	}
}

// FineTiles yields the runs that find what Tiles misses by shrinking a large region. A still has the time for them.
func FineTiles(region image.Rectangle) iter.Seq[Tile] {
	return func(yield func(Tile) bool) {
		if leastShrink(region) > 1.1 {
			level(region, 1, yield)
		}
	}
}

func leastShrink(region image.Rectangle) float32 {
	return float32(math.Sqrt(float64(region.Dx()) * float64(region.Dy()) / mostPixels))
}

// level yields the tiles of one scale, and reports whether all were taken.
func level(region image.Rectangle, scale float32, yield func(Tile) bool) bool {
	w, h := float32(region.Dx())/scale, float32(region.Dy())/scale
	columns, inputW := cover(w, tileW)
	rows, inputH := cover(h, tileH)
	for i := range rows * columns {
		if !yield(Tile{inputW, inputH, picture.Affine{
			A: scale, C: float32(region.Min.X) + scale*tileStart(w, inputW, i%columns, columns),
			E: scale, F: float32(region.Min.Y) + scale*tileStart(h, inputH, i/columns, rows),
		}}) {
			return false
		}
	}
	return true
}

// FitsOneTile reports whether the finest level of a search is a single run, which cores cannot share.
func FitsOneTile(region image.Rectangle, shrink float32) bool {
	return float32(region.Dx()) <= tileW*shrink && float32(region.Dy()) <= tileH*shrink
}

// cover returns how many overlapping tiles cover a length, and their side.
func cover(length float32, longest int) (count, side int) {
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

// Search appends proposals for the faces in a region, the surest first. See Tiles.
func (f *Finder) Search(dst []Detection, p *picture.Picture, region image.Rectangle, shrink float32) []Detection {
	f.cells = f.cells[:0]
	for tile := range Tiles(region, shrink) {
		f.cells = f.Scan(f.cells, p, tile)
	}
	return Merge(dst, f.cells)
}
