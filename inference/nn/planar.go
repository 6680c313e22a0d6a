package nn

import "edged/internal/kernel"

// planarStage is the [layout] in which vectors run along a row. It suits sparse weights. A depthwise layer joins the
// 1×1 convolution that follows it.
func planarStage(set kernel.Set, l *layer) (stage, *layer) {
	first, mix := l, l.weights
	front, filters := kernel.Direct, kernel.Weights{}
	if l.pointwise() && l.in.op == opDepthwise && l.in.open() {
		first = l.in
	}
	s := stage{planar: true, window: first.window}
	switch {
	case nonZero(mix.Slope) > 0:
		return s, nil
	case l.op == opEnlarge && l.residual != nil:
		s.compute = addEnlarged
		return s, l.in
	case first.op == opDepthwise && first.window.threeByThree():
		front, filters = [...]kernel.Front{1: kernel.Filter, 2: kernel.Halve}[first.window.stride], first.weights
		if first == l {
			mix = identity(l.channels, l.channels, mix.Slope)
		}
	case first.op == opConv && first.window.threeByThree() && first.window.stride == 2:
		front, mix = kernel.Patches, byChannel(mix)
	case !first.pointwise():
		return s, nil
	}
	k := set.NewSparse(front, filters, mix, l.residual != nil)
	s.sparse = k
	s.compute = func(r *Runner, f *flow, y0, y1 int) {
		under := r.under[:front.Rows(y1-y0)]
		r.rowsUnder(under, f, y0)
		f.startFromAddend(y0, y1)
		if f.layout.Packed > 0 {
			k.ApplyPacked(f.rows[0], f.layout, under, f.source.layout, f.left, r.scratch)
			return
		}
		dst := [kernel.Band][]float32{}
		for i := copy(dst[:], f.rows[y0:y1]); i < len(dst); i++ {
			dst[i] = r.discard
		}
		k.Apply(&dst, f.layout, under, f.source.layout, f.left, r.scratch)
	}
	return s, first.in
}

// planarLayout packs the rows of a small map, but not those of an output, which [Runner.RunWhere] skips by bands.
func (f *flow) planarLayout(set kernel.Set) kernel.Planar {
	switch {
	case f.addend != nil:
		return f.addend.layout
	case f.sparse != nil && f.sparse.CanPack() && !f.isOutput:
		return set.Pack(f.w, f.h, f.channels)
	}
	return set.Planar(f.w, f.channels)
}

// startFromAddend puts the residual in the blocks that did not take over its memory.
func (f *flow) startFromAddend(y0, y1 int) {
	for y := y0; y < y1 && f.addend != nil; y += f.block {
		if &f.rows[y][0] != &f.addend.rows[y][0] {
			copy(f.rows[y], f.addend.rows[y])
		}
	}
}

func addEnlarged(r *Runner, f *flow, y0, y1 int) {
	f.startFromAddend(y0, y1)
	for y, src := y0, f.source; y < y1; y++ {
		far := min(max(y/2-1+y%2*2, 0), src.h-1)
		r.net.set.AddEnlarged(f.rows[y], f.layout, src.rows[y/2], src.rows[far], src.layout)
	}
}

// readInput copies the caller's rows between the zeros that pad them.
func readInput(r *Runner, f *flow, y0, y1 int) {
	for y := y0; y < y1; y++ {
		for c := range f.channels {
			copy(f.layout.Channel(f.rows[y], c), r.input[(c*f.h+y)*f.w:])
		}
	}
}
