// Package backprop fine-tunes a chain of convolutions by gradient descent, in float32 on package kernel. It knows
// nothing about faces.
//
// A Network holds the weights. A Pass runs one example forwards and backwards on one goroutine, and sums gradients.
// An Optimiser turns those into a change of the weights.
package backprop

import (
	"fmt"

	"edged/inference/nn"
	"edged/internal/kernel"
)

// Network is a chain of layers on a square input of three channels.
type Network struct {
	set    kernel.Set
	layers []layer
	tuning nn.Tuning
}

type layer struct {
	nn.Layer
	in, out area
	filter  filter
	frozen  bool
}

// area is the shape of a square feature map, in which a pixel's channels lie together.
type area struct{ side, channels int }

// spareChannels follow those of each pixel. They hold the 1 that a bias multiplies, and keep successive pixels out of
// each other's cache sets.
const spareChannels = 16

func (a area) pixels() int { return a.side * a.side }

func (a area) stride() int { return (a.channels+15)&^15 + spareChannels }

// New prepares layers for inputs of side × side pixels.
func New(layers []nn.Layer, side int) (*Network, error) {
	n, in := &Network{set: kernel.Active()}, area{side, 3}
	for i, published := range layers {
		l := layer{Layer: published, in: in, out: area{published.OutSide, published.Out}}
		switch {
		case l.Out%32 != 0, l.Depthwise && (i == 0 || l.Residual >= 0):
		case i == 0:
			// A Pass gathers the window under each pixel, which makes the first layer a 1×1 one.
			l.in, l.filter = area{l.out.side, l.In}, &pointwise{}
		case !l.Depthwise && l.Size == 1 && l.Stride == 1:
			l.filter = &pointwise{}
		case l.Depthwise && l.Size == 3 && l.Stride <= 2 && l.Pad <= 1:
			l.filter = &depthwise{}
		case l.Depthwise && l.Size == in.side && l.OutSide == 1:
			l.filter = &wholeMap{}
		case l.Size == in.side && l.OutSide == 1 && l.Residual < 0:
			l.filter, l.frozen = newHead(l.Weights), true
		}
		if l.filter == nil {
			return nil, fmt.Errorf("layer %d of the network cannot be tuned", i)
		}
		n.layers, n.tuning, in = append(n.layers, l), append(n.tuning, nil), l.out
		if !l.frozen {
			n.tuning[i] = make([]float32, (l.In+1)*l.Out)
			n.pack(i)
		}
	}
	return n, nil
}

// Tuning returns all that has been added to the weights. It shares the network's memory.
func (n *Network) Tuning() nn.Tuning { return n.tuning }

// pack makes a layer run with its tuning as it now is.
func (n *Network) pack(i int) {
	l := &n.layers[i]
	w := l.Plus(n.tuning[i], 1)
	w.Slope = nil // a Pass needs the values before the activation
	l.filter.pack(n.set, l, w)
}
