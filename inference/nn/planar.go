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
	s.scratch = k.Scratch()
	s.compute = func(r *Runner, f *flow, y0, y1 int) {
		var under [2*kernel.Band + 1][]float32
		r.rowsUnder(under[:front.Rows()], f, y0)
		dst := [kernel.Band][]float32{}
		for i := copy(dst[:], f.rows[y0:y1]); i < len(dst); i++ {
			dst[i] = r.discard
		}
		f.startFromAddend(y0, y1)
		k.Apply(&dst, f.layout, under[:], f.source.layout, f.left, r.scratch)
	}
	return s, first.in
}

// startFromAddend puts the residual in the rows that did not take over its memory.
func (f *flow) startFromAddend(y0, y1 int) {
	for y := y0; y < y1 && f.addend != nil; y++ {
		if &f.rows[y][0] != &f.addend.rows[y][0] {
			copy(f.rows[y], f.addend.rows[y])
		}
	}
}

func addEnlarged(r *Runner, f *flow, y0, y1 int) {
	f.startFromAddend(y0, y1)
	for y, src := y0, f.source; y < y1; y++ {
		far := min(max(y/2-1+y%2*2, 0), src.h-1)
		r.net.set.AddEnlarged(f.rows[y], src.rows[y/2], src.rows[far], src.layout)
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
