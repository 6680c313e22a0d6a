package kernel

import "slices"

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
// the mixing reads while they are still in cache.
type Sparse struct {
	set                 Set
	front               Front
	in, out             int
	accumulate, rectify int
	filters             []float32
	parts               []part
}

// part mixes so few of a layer's inputs that a tile of them fits the first cache.
type part struct {
	first, inputs int
	// program holds for each output its number of terms, its channel and its bias, then for each term the offset of
	// the input in a tile one vector wide, in bytes, and the weight.
	program []uint32
	// weights replaces program if no weight is zero. It holds for each group of outputs their biases, then their
	// weights for each input, all padded to four.
	weights []float32
}

// NewSparse packs a layer. filters has nine inputs and serves the fronts Filter and Halve. Any slope means ReLU. A
// layer that accumulates adds its result to what the rows hold, before the activation.
func (s Set) NewSparse(front Front, filters, mix Weights, accumulate bool) *Sparse {
	l := &Sparse{set: s, front: front, in: mix.In, out: mix.Out, rectify: flag(mix.Slope != nil), accumulate: flag(accumulate)}
	bias := make([]float32, mix.Out)
	copy(bias, mix.Bias)
	mix.Values, mix.Bias = slices.Clone(mix.Values), bias
	l.filters = make([]float32, 0, filters.Out*filterLen)
	for c := range filters.Out {
		l.filters = appendFilter(l.filters, filters, mix, c)
	}
	if !accumulate && !slices.Contains(mix.Values, 0) {
		l.parts = []part{{inputs: mix.In, weights: groupChannels(mix)}}
		return l
	}
	count := 1
	if front != Patches {
		limit, _ := s.tileLimits()
		count += (mix.In*Band*2*s.Lanes() - 1) / limit
	}
	for i := range count {
		first, end := i*mix.In/count, (i+1)*mix.In/count
		some := Weights{In: end - first, Out: mix.Out, Values: mix.Values[first*mix.Out:], Bias: bias}
		l.parts = append(l.parts, part{first: first, inputs: some.In, program: s.compile(some)})
		clear(bias)
	}
	return l
}

// tileLimits returns the most values in one tile, and in all that are filled at once. On ARM both are half of a
// Cortex-A53's first cache. x86 hides the delay of its second cache, and gains from reading longer pieces of each row.
func (s Set) tileLimits() (one, all int) {
	if s >= AVX2 {
		return 8192, 16384
	}
	return 4096, 4096
}

// Scratch is the length of the scratch memory that Apply needs.
func (l *Sparse) Scratch() int {
	_, all := l.set.tileLimits()
	return max(all, l.in*Band*l.set.Lanes())
}

// Apply computes a band of dst. src holds the front's rows, padded on the left by padLeft, which is 0 or 1.
func (l *Sparse) Apply(dst *[Band][]float32, out Planar, src [][]float32, in Planar, padLeft int, scratch []float32) {
	out.check(dst[:]...)
	in.check(src[:l.front.Rows()]...)
	_ = scratch[l.Scratch()-1]
	stride, lanes, planes := l.front.Stride(), l.set.Lanes(), 1+8*flag(l.front == Patches)
	if out.Channels != l.out || in.Channels*planes != l.in || stride*out.Width > in.Width+1 {
		panic("kernel: the rows do not fit the layer")
	}
	fill := fillArgs{dst: scratch}
	copy(fill.rows[:], src)
	mix := sparseArgs{rows: *dst, src: scratch, pitchBytes: 4 * out.Pitch, channels: l.out}
	for x := 0; x < out.Width; {
		vectors, tiles, tile := l.nextTiles(l.set.Round(out.Width-x) / lanes)
		width := tiles * vectors * lanes
		fill.vectors, fill.tiles, fill.tileBytes, fill.allTilesBytes = vectors, tiles, 4*tile, 4*tile*tiles
		mix.vectors, mix.tiles, mix.tileBytes, mix.startBytes = vectors, tiles, 4*tile, 4*(Margin+x)
		for i := range l.parts {
			p := &l.parts[i]
			fill.startBytes, fill.skipBytes = 4*(Margin+p.first*in.Pitch+stride*x-padLeft), 4*(in.Pitch-stride*width)
			fill.channels, fill.weights = p.inputs/planes, l.filters[min(p.first*filterLen, len(l.filters)):]
			l.fill(&fill)
			mix.inputs, mix.program, mix.weights = p.inputs, p.program, p.weights
			mix.accumulate, mix.rectify = l.accumulate|flag(i > 0), l.rectify&flag(i == len(l.parts)-1)
			if p.program != nil {
				l.set.sparse(&mix)
			} else {
				l.set.denseTiles((*denseTilesArgs)(&mix))
			}
		}
		x += width
	}
	if out.Width != l.set.Round(out.Width) {
		for _, row := range dst {
			for c := range l.out {
				row[Margin+c*out.Pitch+out.Width] = 0
			}
		}
	}
}

// nextTiles chooses the width, the number and the length of the tiles to fill next, given the vectors left in a row.
func (l *Sparse) nextTiles(left int) (vectors, tiles, length int) {
	p := &l.parts[len(l.parts)-1] // none is larger
	narrow := p.inputs * Band * l.set.Lanes()
	one, all := l.set.tileLimits()
	vectors = min(max(one/narrow, 1), left, 3)
	if p.program == nil {
		vectors = 1
	}
	if tiles = left / vectors; vectors == 3 && left%3 == 1 {
		// Two tiles of two vectors are faster than one of three and one of one.
		if tiles--; tiles == 0 {
			vectors, tiles = 2, 2
		}
	}
	return vectors, max(1, min(tiles, all/(narrow*vectors))), narrow * vectors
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
