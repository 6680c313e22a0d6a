package nn

import "edged/internal/kernel"

// fuse merges sums, activations and paddings into the layers before them, and successive linear layers into one.
// What cannot merge becomes a 1×1 convolution that passes its input through.
func fuse(results []result, b *budget) error {
	for _, l := range ordered(results) {
		if l.op == opAdd && l.residual.takesResidual() && (!l.in.takesResidual() || l.residual.op == opEnlarge) {
			l.in, l.residual = l.residual, l.in
		}
		var err error
		switch in := l.in; {
		case l.op == opAdd && in.takesResidual():
			residual := l.residual
			l.become(in).residual = residual
		case l.op == opActivate && in.open() && (in.op == opConv || in.op == opDepthwise):
			slope := l.weights.Slope
			l.become(in).weights.Slope = slope
		case l.op == opPadChannels && in.open() && in.op == opMaxPool:
			channels := l.channels
			l.become(in).channels = channels
		case l.op >= opAdd:
			if err = b.spend(in.channels, l.channels); err == nil {
				l.op, l.window, l.weights = opConv, singlePixel(), identity(in.channels, l.channels, l.weights.Slope)
			}
		case l.pointwise() && in.pointwise() && in.takesResidual() &&
			in.weights.In*l.channels <= nonZero(in.weights.Values)+nonZero(l.weights.Values):
			if err = b.spend(in.weights.In, l.channels); err == nil {
				l.in, l.weights = in.in, product(in.weights, l.weights)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// open says whether l's only reader may still change what l computes.
func (l *layer) open() bool { return l.uses == 1 && l.weights.Slope == nil }

func (l *layer) takesResidual() bool {
	return l.open() && l.residual == nil && (l.pointwise() || l.op == opEnlarge)
}

// become makes l do the work of in, which nothing else reads.
func (l *layer) become(in *layer) *layer {
	name, uses := l.name, l.uses
	*l = *in
	l.name, l.uses = name, uses
	return l
}

func identity(in, out int, slope []float32) kernel.Weights {
	w := kernel.Weights{In: in, Out: out, Values: make([]float32, in*out), Slope: slope}
	for i := range in {
		w.Values[i*out+i] = 1
	}
	return w
}

// product is the layer that does the linear layer first and then second.
func product(first, second kernel.Weights) kernel.Weights {
	w := kernel.Weights{In: first.In, Out: second.Out, Slope: second.Slope}
	w.Values, w.Bias = make([]float32, w.In*w.Out), make([]float32, w.Out)
	kernel.MatMul(w.Values, first.Values, second.Values, w.In, first.Out, w.Out)
	copy(w.Bias, second.Bias)
	if first.Bias != nil {
		kernel.MatMul(w.Bias, first.Bias, second.Values, 1, first.Out, w.Out)
	}
	return w
}

// byChannel reorders the inputs of a 3×3 convolution by channel, row and column, as planar rows supply them.
func byChannel(w kernel.Weights) kernel.Weights {
	values, channels := make([]float32, len(w.Values)), w.In/9
	for i := range w.In {
		copy(values[(i%channels*9+i/channels)*w.Out:][:w.Out], w.Values[i*w.Out:])
	}
	w.Values = values
	return w
}
