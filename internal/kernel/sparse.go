package kernel

import (
	"cmp"
	"math"
	"slices"
)

// Front is what a [Sparse] layer does to its input before it mixes the channels.
type Front uint8

// The fronts.
const (
	Direct  Front = iota // nothing
	Filter               // a 3×3 filter for each channel
	Halve                // the same at stride 2
	Patches              // a full 3×3 convolution at stride 2, with inputs ordered by channel, row and column
)

// Stride is the number of input pixels from one output to the next.
func (f Front) Stride() int { return 1 + flag(f >= Halve) }

// Rows is the number of input rows under a [Band].
func (f Front) Rows() int { return f.Stride()*(Band-1) + 1 + 2*flag(f != Direct) }

// Sparse is a convolution on planar rows that skips its zero weights. The front writes a few tiles at a time, which
// the mixing reads while they are still in the first cache.
type Sparse struct {
	set     Set
	front   Front
	in, out int
	rectify int
	filters []float32
	// program holds for each output its number of terms, its channel and its bias, then for each term the offset of
	// the input in a tile one vector wide, in bytes, and the weight.
	program []uint32
}

// NewSparse packs a layer. filters has nine inputs and serves the fronts Filter and Halve. Any slope means ReLU.
func (s Set) NewSparse(front Front, filters, mix Weights) *Sparse {
	l := &Sparse{set: s, front: front, in: mix.In, out: mix.Out, rectify: flag(mix.Slope != nil)}
	l.filters = make([]float32, filters.Out*filterLen)
	for c := range filters.Out {
		for tap := range 9 {
			l.filters[c*filterLen+tap%3*4+tap/3] = filters.Values[tap*filters.Out+c]
		}
		if filters.Bias != nil {
			l.filters[c*filterLen+3] = filters.Bias[c]
		}
	}
	outputs := make([][]uint32, mix.Out)
	for c := range outputs {
		code := []uint32{0, uint32(c), 0}
		if mix.Bias != nil {
			code[2] = math.Float32bits(mix.Bias[c])
		}
		for i := range mix.In {
			if w := mix.Values[i*mix.Out+c]; w != 0 {
				code[0]++
				code = append(code, uint32(i*Band*s.Lanes()*4), math.Float32bits(w))
			}
		}
		outputs[c] = code
	}
	// Equal counts in succession make the end of the inner loop predictable.
	slices.SortStableFunc(outputs, func(a, b []uint32) int { return cmp.Compare(a[0], b[0]) })
	l.program = slices.Concat(outputs...)
	return l
}

// tileBudget is the number of values that the tiles in flight may take: half of a 32 kB cache.
const tileBudget = 4096

// Scratch is the length of the scratch memory that Apply needs.
func (l *Sparse) Scratch() int { return max(tileBudget, l.in*Band*2*l.set.Lanes()) }

// Apply computes a band of dst, or adds to it before the activation if accumulate is set. src holds the front's rows,
// padded on the left by padLeft, which is 0 or 1.
func (l *Sparse) Apply(dst *[Band][]float32, out Planar, src [][]float32, in Planar, padLeft int, accumulate bool, scratch []float32) {
	out.check(dst[:]...)
	in.check(src[:l.front.Rows()]...)
	_ = scratch[l.Scratch()-1]
	stride, lanes := l.front.Stride(), l.set.Lanes()
	if out.Channels != l.out || in.Channels*(1+8*flag(l.front == Patches)) != l.in || stride*out.Width > in.Width+1 {
		panic("kernel: the rows do not fit the layer")
	}
	fill := fillArgs{dst: scratch, weights: l.filters, channels: in.Channels}
	copy(fill.rows[:], src)
	mix := sparseArgs{
		rows: *dst, src: scratch, program: l.program, pitchBytes: 4 * out.Pitch, channels: l.out,
		accumulate: flag(accumulate), rectify: l.rectify,
	}
	for x := 0; x < out.Width; {
		left := l.set.Round(out.Width - x)
		vectors := 1 + flag(left > lanes && l.in*Band*2*lanes <= 2*tileBudget)
		width := vectors * lanes
		tile := l.in * Band * width
		tiles := max(1, min(left/width, tileBudget/tile))
		fill.vectors, fill.tiles, fill.tileBytes, fill.allTilesBytes = vectors, tiles, 4*tile, 4*tile*tiles
		fill.startBytes, fill.skipBytes = 4*(Margin+stride*x-padLeft), 4*(in.Pitch-tiles*stride*width)
		l.fill(&fill)
		mix.vectors, mix.tiles, mix.tileBytes, mix.startBytes = vectors, tiles, 4*tile, 4*(Margin+x)
		l.set.sparse(&mix)
		x += tiles * width
	}
	if out.Width != l.set.Round(out.Width) {
		for _, row := range dst {
			for c := range l.out {
				row[Margin+c*out.Pitch+out.Width] = 0
			}
		}
	}
}

func (l *Sparse) fill(a *fillArgs) {
	switch l.front {
	case Direct:
		l.set.copyTiles((*copyTilesArgs)(a))
	case Filter:
		l.set.filterTiles((*filterTilesArgs)(a))
	case Halve:
		l.set.halveTiles((*halveTilesArgs)(a))
	case Patches:
		l.set.patchTiles((*patchTilesArgs)(a))
	}
}

// sparseArgs asks for a program to be run on tiles.
type sparseArgs struct {
	rows                              [Band][]float32
	src                               []float32
	program                           []uint32
	startBytes, pitchBytes, tileBytes int
	channels, tiles, vectors          int
	accumulate, rectify               int
}

func sparseGo(a *sparseArgs) {
	for t := range a.tiles {
		tile, program := a.src[t*a.tileBytes/4:], a.program
		for range a.channels {
			terms, bias := program[3:3+2*program[0]], math.Float32frombits(program[2])
			start := (a.startBytes+int(program[1])*a.pitchBytes)/4 + t*a.vectors*goLanes
			for v := range Band * a.vectors {
				s0, s1, s2, s3 := bias, bias, bias, bias
				for i := 1; i < len(terms); i += 2 {
					x, w := (*[goLanes]float32)(tile[int(terms[i-1]/4)*a.vectors+v*goLanes:]), math.Float32frombits(terms[i])
					s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
				}
				// vectors is 1 or 2, and 32-bit ARM has no instruction for division.
				dst := a.rows[v>>(a.vectors-1)][start+v&(a.vectors-1)*goLanes:]
				for j, sum := range [goLanes]float32{s0, s1, s2, s3} {
					if a.accumulate != 0 {
						sum += dst[j]
					}
					if a.rectify != 0 && sum < 0 {
						sum = 0
					}
					dst[j] = sum
				}
			}
			program = program[3+len(terms):]
		}
	}
}
