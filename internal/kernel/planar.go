package kernel

import "math"

// Margin is the number of zeros before the first channel of a planar row.
const Margin = 16

// Planar is the layout in which a vector holds neighbouring pixels of one channel, so that a zero weight can be
// skipped. A row holds its channels one after another. The value before and the value after each channel are zero,
// which is the padding that filters need; others beyond the width are computed and ignored.
//
// Narrow rows would leave most of each vector empty, so a small map can be packed: within each channel, all rows follow
// each other with one zero between them. Each is still a row to whatever reads it.
type Planar struct {
	Width, Channels int
	Pitch           int // from one channel to the next
	Packed          int // the number of rows, if they are packed
}

// MostPacked is the height of the tallest map that is packed.
const MostPacked = 6 * Band

// Planar lays out rows of the given size.
func (s Set) Planar(width, channels int) Planar {
	return Planar{Width: width, Channels: channels, Pitch: s.Round(width) + s.Lanes()}
}

// Pack lays out the rows of a map packed, if that takes less work.
func (s Set) Pack(width, height, channels int) Planar {
	const perTile = 2 // what a tile costs beyond its vectors
	vectors, packed := ceil(width, s.Lanes()), ceil(height*(width+1), s.Lanes())
	saves := packed+perTile*ceil(packed, longestRun) < ceil(height, Band)*(Band*vectors+perTile)
	if !saves || vectors*Band > longestRun || height > MostPacked {
		return s.Planar(width, channels)
	}
	return Planar{width, channels, packed * s.Lanes(), height}
}

// Step is the distance from one packed row to the next.
func (p Planar) Step() int { return p.Width + 1 }

// Len is the length of a row. It ends with room for a filter of stride 2 to overshoot.
func (p Planar) Len() int { return (Margin + p.Channels*p.Pitch + 2*Margin + 15) &^ 15 }

// Pad writes the zeros around each channel of a row. Packed rows get the others whenever they are computed.
func (p Planar) Pad(row []float32) {
	row[Margin-1] = 0
	for c := 0; c < p.Channels && p.Packed == 0; c++ {
		line := row[Margin+c*p.Pitch:][:p.Pitch]
		line[p.Width], line[p.Pitch-1] = 0, 0
	}
}

// Channel returns one channel of a row.
func (p Planar) Channel(row []float32, c int) []float32 { return row[Margin+c*p.Pitch:][:p.Width] }

// Interleave writes count channels of a row, from first, to dst pixel by pixel.
func (p Planar) Interleave(dst, row []float32, first, count int) {
	c := 0
	for ; c+4 <= count; c += 4 {
		c0 := p.Channel(row, first+c)
		c1, c2, c3 := p.Channel(row, first+c+1)[:len(c0)], p.Channel(row, first+c+2)[:len(c0)], p.Channel(row, first+c+3)[:len(c0)]
		for x, v := range c0 {
			out := (*[4]float32)(dst[x*count+c:])
			out[0], out[1], out[2], out[3] = v, c1[x], c2[x], c3[x]
		}
	}
	for ; c < count; c++ {
		for x, v := range p.Channel(row, first+c) {
			dst[x*count+c] = v
		}
	}
}

func (p Planar) check(rows ...[]float32) {
	for _, row := range rows {
		_ = row[p.Len()-1]
	}
}

// setBits makes a mask that keeps its values.
func setBits(mask []float32) {
	for i := range mask {
		mask[i] = math.Float32frombits(math.MaxUint32)
	}
}

// AddEnlarged adds a row of a picture enlarged twice, bilinearly with half-pixel centres, to dst. near and far are the
// two rows of the small picture that it lies between.
func (s Set) AddEnlarged(dst []float32, out Planar, near, far []float32, in Planar) {
	out.check(dst)
	in.check(near, far)
	if out.Width != 2*in.Width || out.Channels != in.Channels {
		panic("kernel: the rows do not fit the enlargement")
	}
	lanes := s.Lanes()
	a := enlargeArgs{
		dst: dst[Margin:], near: near[Margin-1:], far: far[Margin-1:], dstBytes: 4 * out.Pitch, srcBytes: 4 * in.Pitch,
		channels: in.Channels, inner: (in.Width - 1) / lanes,
	}
	var edges [4 * mostLanes]float32
	for i := range 2 * lanes {
		edges[i] = 0.75
	}
	// The picture repeats beyond its edges, where the rows hold zeros.
	last := (in.Width - 1) % lanes
	edges[0], edges[lanes+last] = 1, 1
	setBits(edges[2*lanes:][:2*last+2])
	a.edges = edges[:]
	s.enlarge(&a)
}

// enlargeArgs holds near and far from one value before their first. inner is the number of their vectors before the
// last. edges holds the share of the nearest pixel in the first vector's even results and in the last vector's odd
// ones, and a mask for the last vector's results.
type enlargeArgs struct {
	dst, near, far, edges []float32
	dstBytes, srcBytes    int
	channels, inner       int
}

func enlargeGo(a *enlargeArgs) {
	for c := range a.channels {
		dst, near, far := a.dst[c*a.dstBytes/4:], a.near[c*a.srcBytes/4:], a.far[c*a.srcBytes/4:]
		left, middle := 0.75*near[0]+0.25*far[0], 0.75*near[1]+0.25*far[1]
		for x := range (a.inner + 1) * goLanes {
			even, odd := float32(0.75), float32(0.75)
			if x < goLanes {
				even = a.edges[x]
			}
			if lane := x - a.inner*goLanes; lane >= 0 {
				if odd = a.edges[goLanes+lane]; a.edges[2*goLanes+2*lane] == 0 {
					break
				}
			}
			right := 0.75*near[x+2] + 0.25*far[x+2]
			dst[2*x] += even*middle + 0.25*left
			dst[2*x+1] += odd*middle + 0.25*right
			left, middle = middle, right
		}
	}
}
