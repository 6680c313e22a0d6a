package backprop

import (
	"slices"

	"edged/internal/kernel"
)

// filter is the linear part of a layer.
type filter interface {
	pack(set kernel.Set, l *layer, w kernel.Weights)
	// forward sets dst to the filtered src plus the residual, which may be nil.
	forward(p *Pass, l *layer, dst, src, residual []float32)
	// backward sets dst to the gradient by the input, given that by the output.
	backward(p *Pass, l *layer, dst, gradient []float32)
	// learn adds the gradient by the weights to sum, which is laid out like a tuning.
	learn(p *Pass, l *layer, sum, src, gradient []float32)
}

func (a area) of(values []float32) kernel.Pixels {
	return kernel.Pixels{Values: values, Stride: a.stride()}
}

// row returns the pixels from (x, y) on.
func (a area) row(values []float32, x, y int) []float32 { return values[(y*a.side+x)*a.stride():] }

// pointwise is a 1×1 convolution.
type pointwise struct{ ahead, back *kernel.Dense }

func (f *pointwise) pack(set kernel.Set, _ *layer, w kernel.Weights) {
	turned := kernel.Weights{In: w.Out, Out: w.In, Values: kernel.Transposed(w.Values, w.In, w.Out)}
	f.ahead, f.back = set.NewDense(w), set.NewDense(turned)
}

func (f *pointwise) forward(_ *Pass, l *layer, dst, src, residual []float32) {
	f.ahead.Apply(l.out.of(dst), l.in.of(src), residual, l.out.pixels())
}

func (f *pointwise) backward(_ *Pass, l *layer, dst, gradient []float32) {
	f.back.Apply(l.in.of(dst), l.out.of(gradient), nil, l.out.pixels())
}

func (*pointwise) learn(p *Pass, l *layer, sum, src, gradient []float32) {
	p.set.AddOuterProducts(sum, l.in.withOnes(src), l.out.of(gradient), l.summedRows(), l.Out, l.out.pixels())
}

// withOnes puts a 1 after each pixel's channels.
func (a area) withOnes(values []float32) kernel.Pixels {
	for i := range a.pixels() {
		values[i*a.stride()+a.channels] = 1
	}
	return a.of(values)
}

// summedRows is the rows of the layer's tuning, rounded up for the kernel. The extra ones mean nothing.
func (l *layer) summedRows() int {
	if l.frozen {
		return 0
	}
	return (l.In + 1 + 3) &^ 3
}

// depthwise is a 3×3 filter for each channel.
type depthwise struct{ ahead, back *kernel.Depthwise }

func (f *depthwise) pack(set kernel.Set, l *layer, w kernel.Weights) {
	taps := slices.Collect(slices.Chunk(w.Values, w.Out))
	slices.Reverse(taps)
	f.ahead = set.NewDepthwise(w, l.Stride)
	f.back = set.NewDepthwise(kernel.Weights{In: w.In, Out: w.Out, Values: slices.Concat(taps...)}, 1)
}

func (f *depthwise) forward(p *Pass, l *layer, dst, src, _ []float32) {
	p.filterRows(f.ahead, l.out, dst, l.in, src, l.Stride, l.Pad)
}

func (f *depthwise) backward(p *Pass, l *layer, dst, gradient []float32) {
	if l.Stride > 1 {
		// Spread out with zeros between, it is the gradient of a filter of stride 1.
		spread := p.take()
		defer p.give(spread)
		clear(spread[:l.in.pixels()*l.in.stride()])
		for i := range l.out.pixels() {
			x, y := i%l.out.side, i/l.out.side
			copy(l.in.row(spread, x*l.Stride+1-l.Pad, y*l.Stride+1-l.Pad)[:l.Out], l.out.row(gradient, x, y))
		}
		gradient = spread
	}
	p.filterRows(f.back, l.in, dst, l.in, gradient, 1, 1)
}

func (p *Pass) filterRows(k *kernel.Depthwise, out area, dst []float32, in area, src []float32, stride, pad int) {
	for y := range out.side {
		rows := [3][]float32{p.zeros, p.zeros, p.zeros}
		for i := range rows {
			if from := y*stride + i - pad; from >= 0 && from < in.side {
				rows[i] = in.row(src, 0, from)
			}
		}
		k.Apply(out.of(out.row(dst, 0, y)), rows, in.side, pad, out.side)
	}
}

func (*depthwise) learn(p *Pass, l *layer, sum, src, gradient []float32) {
	for y := range l.out.side {
		for tap := range 9 {
			column, row := tap%3-l.Pad, y*l.Stride+tap/3-l.Pad
			if row < 0 || row >= l.in.side {
				continue
			}
			first, end := max(-column, 0), min(l.out.side, (l.in.side-1-column)/l.Stride+1)
			under := kernel.Pixels{Values: l.in.row(src, first*l.Stride+column, row), Stride: l.Stride * l.in.stride()}
			p.set.AddProducts(sum[tap*l.Out:][:l.Out], under, l.out.of(l.out.row(gradient, first, y)), end-first)
		}
		p.set.AddProducts(sum[9*l.Out:][:l.Out], kernel.Pixels{Values: p.ones}, l.out.of(l.out.row(gradient, 0, y)), l.out.side)
	}
}

// wholeMap is a filter for each channel that covers the input and gives one pixel.
type wholeMap struct{ kernel.Weights }

func (f *wholeMap) pack(_ kernel.Set, _ *layer, w kernel.Weights) { f.Weights = w }

func (f *wholeMap) forward(p *Pass, l *layer, dst, src, _ []float32) {
	copy(dst, f.Bias)
	p.set.AddProducts(dst[:f.Out], l.in.of(src), kernel.Pixels{Values: f.Values, Stride: f.Out}, f.In)
}

func (f *wholeMap) backward(p *Pass, l *layer, dst, gradient []float32) {
	clear(dst[:f.In*l.in.stride()])
	for tap := range f.In {
		p.addProduct(dst[tap*l.in.stride():][:f.Out], f.Values[tap*f.Out:], gradient)
	}
}

func (f *wholeMap) learn(p *Pass, l *layer, sum, src, gradient []float32) {
	for tap := range f.In {
		p.addProduct(sum[tap*f.Out:][:f.Out], src[tap*l.in.stride():], gradient)
	}
	p.addProduct(sum[f.In*f.Out:][:f.Out], p.ones, gradient)
}

// head is a fully connected layer. It stays as published: it holds half of the weights, and would learn the examples by heart.
type head struct {
	ahead, back *kernel.Matrix
	bias        []float32
}

func newHead(w kernel.Weights) *head {
	return &head{kernel.NewMatrix(w.Out, w.In, kernel.Transposed(w.Values, w.In, w.Out)), kernel.NewMatrix(w.In, w.Out, w.Values), w.Bias}
}

func (*head) pack(kernel.Set, *layer, kernel.Weights) {}

func (*head) learn(*Pass, *layer, []float32, []float32, []float32) {}

func (f *head) forward(_ *Pass, l *layer, dst, src, _ []float32) {
	f.ahead.Apply(dst, l.in.compact(src))
	for i, bias := range f.bias {
		dst[i] += bias
	}
}

func (f *head) backward(_ *Pass, l *layer, dst, gradient []float32) {
	values := make([]float32, l.In)
	f.back.Apply(values, gradient)
	for i := range l.in.pixels() {
		copy(dst[i*l.in.stride():][:l.in.channels], values[i*l.in.channels:])
	}
}

// compact returns a copy of a map without its spare channels.
func (a area) compact(strided []float32) []float32 {
	values := make([]float32, 0, a.pixels()*a.channels)
	for i := range a.pixels() {
		values = append(values, strided[i*a.stride():][:a.channels]...)
	}
	return values
}

func (p *Pass) addProduct(sum, a, b []float32) {
	p.set.AddProducts(sum, kernel.Pixels{Values: a}, kernel.Pixels{Values: b}, 1)
}
