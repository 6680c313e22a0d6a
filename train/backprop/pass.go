package backprop

import (
	"slices"

	"edged/internal/kernel"
)

// Pass runs examples through a Network, one at a time, and sums their gradients.
type Pass struct {
	*Network
	windows []float32   // under each pixel of the first layer
	linear  [][]float32 // each layer's values before its activation; the rest is computed again, which saves memory traffic
	sums    [][]float32 // the gradient by each layer's weights
	moments []moments   // only while an Optimiser asks for them

	spare       [][]float32
	largest     int
	zeros, ones []float32
}

// NewPass returns a Pass with scratch memory of its own.
func (n *Network) NewPass() *Pass {
	first := n.layers[0].in
	p := &Pass{Network: n, windows: make([]float32, first.pixels()*first.stride())}
	widest := 0
	for i := range n.layers {
		l := &n.layers[i]
		p.linear = append(p.linear, make([]float32, l.out.pixels()*l.out.stride()))
		p.sums = append(p.sums, make([]float32, l.summedRows()*l.Out))
		p.largest, widest = max(p.largest, len(p.linear[i])), max(widest, l.out.side*l.out.stride())
	}
	p.zeros, p.ones = make([]float32, widest), slices.Repeat([]float32{1}, widest)
	return p
}

// take lends room for any layer's values. The last that was given back comes first, as it is still in cache.
func (p *Pass) take() []float32 {
	if len(p.spare) == 0 {
		return make([]float32, p.largest)
	}
	room := p.spare[len(p.spare)-1]
	p.spare = p.spare[:len(p.spare)-1]
	return room
}

func (p *Pass) give(room []float32) { p.spare = append(p.spare, room) }

// Forward runs the network on planar RGB of side × side pixels.
func (p *Pass) Forward(planes []float32, side int) {
	p.gatherWindows(planes, side)
	room, other := p.take(), p.take()
	defer p.give(room)
	defer p.give(other)
	for i := range p.layers {
		l := &p.layers[i]
		var residual []float32
		if l.Residual >= 0 {
			residual = p.output(l.Residual, other)
		}
		l.filter.forward(p, l, p.linear[i], p.output(i-1, room), residual)
	}
}

func (p *Pass) gatherWindows(planes []float32, side int) {
	l := &p.layers[0]
	for i := range l.out.pixels() {
		window := p.windows[i*l.in.stride():][:l.In]
		clear(window)
		left, top := i%l.out.side*l.Stride-l.Pad, i/l.out.side*l.Stride-l.Pad
		for y := max(top, 0); y < min(top+l.Size, side); y++ {
			for x := max(left, 0); x < min(left+l.Size, side); x++ {
				rgb, at := window[3*((y-top)*l.Size+x-left):], y*side+x
				rgb[0], rgb[1], rgb[2] = planes[at], planes[side*side+at], planes[2*side*side+at]
			}
		}
	}
}

// output returns a layer's values after its activation, in room if they must be computed. Layer −1 is the input.
func (p *Pass) output(i int, room []float32) []float32 {
	if i < 0 {
		return p.windows
	}
	l := &p.layers[i]
	if l.Slope == nil {
		return p.linear[i]
	}
	p.set.Gate(l.out.of(room), p.linear[i], p.linear[i], l.Slope, l.out.pixels())
	return room
}

// Output returns a copy of a layer's values in the last Forward, pixel by pixel.
func (p *Pass) Output(layer int) []float32 {
	room := p.take()
	defer p.give(room)
	return p.layers[layer].out.compact(p.output(layer, room))
}

// Backward adds to the sums the gradient of a loss, given its gradients by the Output of some layers, the last among them.
func (p *Pass) Backward(byOutput map[int][]float32) {
	last := len(p.layers) - 1
	gradient := p.take()
	clear(gradient[:len(p.linear[last])])
	skipped := map[int][]float32{} // what reaches a layer through a residual
	for i := last; i >= 0; i-- {
		l := &p.layers[i]
		if own := byOutput[i]; own != nil {
			p.add(l.out, gradient, kernel.Pixels{Values: own, Stride: l.Out})
		}
		if skip := skipped[i]; skip != nil {
			p.add(l.out, gradient, l.out.of(skip))
			p.give(skip)
		}
		if l.Slope != nil {
			p.set.Gate(l.out.of(gradient), gradient, p.linear[i], l.Slope, l.out.pixels())
		}
		room := p.take()
		src := p.output(i-1, room)
		l.filter.learn(p, l, p.sums[i], src, gradient)
		if p.moments != nil {
			p.moments[i].add(p, l, src, gradient)
		}
		if i > 0 {
			l.filter.backward(p, l, room, gradient)
		}
		if l.Residual >= 0 {
			skipped[l.Residual] = gradient
		} else {
			p.give(gradient)
		}
		gradient = room
	}
	p.give(gradient)
}

func (p *Pass) add(a area, sum []float32, values kernel.Pixels) {
	for i := range a.pixels() {
		p.addProduct(sum[i*a.stride():][:a.channels], values.Values[i*values.Stride:], p.ones)
	}
}
