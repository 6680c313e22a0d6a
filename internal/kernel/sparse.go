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

// Rows is the number of input rows under so many rows of output, rounded up to whole bands.
func (f Front) Rows(outputs int) int {
	return f.Stride()*(ceil(outputs, Band)*Band-1) + 1 + 2*flag(f != Direct)
}

// planes is the number of inputs that the front makes of each channel.
func (f Front) planes() int { return 1 + 8*flag(f == Patches) }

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
	// program holds for each output its number of terms, its channel and one to prefetch in 16 bits each, and its
	// bias. Then each two terms have their inputs in 16 bits each, and their weights.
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
	// Copying tiles pays only if many outputs share them.
	if !accumulate && (front != Direct || mix.Out > 4) && !slices.Contains(mix.Values, 0) {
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
		l.parts = append(l.parts, part{first: first, inputs: some.In, program: compile(some)})
		clear(bias)
	}
	return l
}

// tileLimits returns the most values in one tile, and in all that are filled at once. On ARM both are half of a
// Cortex-A53's first cache. x86 hides the delay of its second cache, and gains from reading whole rows.
func (s Set) tileLimits() (one, all int) {
	if s >= AVX2 {
		return 8192, 65536
	}
	return 4096, 4096
}

// Scratch is the length of the scratch memory that Apply or ApplyPacked needs for a result in the layout out.
func (l *Sparse) Scratch(out Planar) int {
	inputs := l.parts[len(l.parts)-1].inputs // none has more
	if out.Packed > 0 {
		return (inputs + 1) * l.set.packedPlane(out)
	}
	_, all := l.set.tileLimits()
	return max(min(all, inputs*Band*out.Pitch), inputs*Band*l.set.Lanes(), out.Pitch)
}

// check panics unless the layouts and the scratch memory fit the layer.
func (l *Sparse) check(out, in Planar, scratch []float32) {
	_ = scratch[l.Scratch(out)-1]
	if out.Channels != l.out || in.Channels*l.front.planes() != l.in || l.front.Stride()*out.Width > in.Width+1 {
		panic("kernel: the rows do not fit the layer")
	}
}

// Apply computes a band of dst. src holds the front's rows, padded on the left by padLeft, which is 0 or 1.
func (l *Sparse) Apply(dst *[Band][]float32, out Planar, src [][]float32, in Planar, padLeft int, scratch []float32) {
	l.check(out, in, scratch)
	out.check(dst[:]...)
	in.check(src[:l.front.Rows(Band)]...)
	if l.front == Direct && l.CanPack() && out.Width >= shortestRun*l.set.Lanes() {
		l.mixInPlace(dst[:], out, src, in, scratch)
		return
	}
	lanes := l.set.Lanes()
	fill := fillArgs{dst: scratch}
	copy(fill.rows[:], src)
	mix := sparseArgs{rows: *dst, src: scratch, pitchBytes: 4 * out.Pitch, channels: l.out, height: Band}
	for x := 0; x < out.Width; x += fill.tiles * fill.vectors * lanes {
		vectors, tiles, tile := l.nextTiles(l.set.Round(out.Width-x) / lanes)
		fill.vectors, fill.tiles, fill.tileBytes, fill.allTilesBytes = vectors, tiles, 4*tile, 4*tile*tiles
		fill.lineBytes, fill.planeBytes = 4*vectors*lanes, 4*vectors*lanes*Band
		mix.vectors, mix.tiles, mix.tileBytes, mix.inputBytes, mix.startBytes = vectors, tiles, 4*tile, fill.planeBytes, 4*(Margin+x)
		for i := range l.parts {
			l.fill(&fill, i, in, l.front.Stride()*x-padLeft)
			l.mix(&mix, i)
		}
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
	vectors = min(max(one/narrow, 1), left, longestRun/Band)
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

// mix runs part i.
func (l *Sparse) mix(a *sparseArgs, i int) {
	p := &l.parts[i]
	a.inputs, a.program, a.weights = p.inputs, p.program, p.weights
	a.accumulate, a.rectify = l.accumulate|flag(i > 0), l.rectify&flag(i == len(l.parts)-1)
	if p.program != nil {
		l.set.sparse(a)
	} else {
		l.set.denseTiles((*denseTilesArgs)(a))
	}
}

// fill runs the front on part i's inputs, from column x of the rows.
func (l *Sparse) fill(a *fillArgs, i int, in Planar, x int) {
	p := &l.parts[i]
	a.startBytes, a.skipBytes = 4*(Margin+p.first*in.Pitch+x), 4*(in.Pitch-l.front.Stride()*a.tiles*a.vectors*l.set.Lanes())
	a.channels, a.weights = p.inputs/l.front.planes(), l.filters[min(p.first*filterLen, len(l.filters)):]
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
