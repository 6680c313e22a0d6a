package nn

import (
	"errors"
	"fmt"
	"slices"

	"edged/internal/kernel"
)

// Tuning is what training adds to a network's published weights: for each of its Layers, In rows of Out values and
// then one row for the bias. An empty Tuning changes nothing, and an empty entry leaves its layer alone.
type Tuning [][]float32

// Layer is one convolution of a chain, as training sees it. It computes activation(filter(input) + residual).
type Layer struct {
	kernel.Weights // inputs are ordered by row, column and channel
	Depthwise      bool
	Size, Stride   int
	Pad            int // pixels before the input, both ways
	OutSide        int
	Residual       int // an earlier layer, or −1
}

// Layers returns a square network that is one chain of convolutions, and the layer of each output.
func Layers(g Graph) (chain []Layer, at []int, err error) {
	results, err := g.fused()
	if err != nil {
		return nil, nil, err
	}
	layers, side := ordered(results)[1:], g.W
	for i, l := range layers {
		if l.op != opConv && l.op != opDepthwise || slices.Index(layers, l.in) != i-1 {
			return nil, nil, fmt.Errorf("the network's layer %.100q cannot be tuned", l.name)
		}
		var pad int
		side, pad = l.window.fit(side)
		chain = append(chain, Layer{l.weights, l.op == opDepthwise, l.window.size, l.window.stride, pad, side, slices.Index(layers, l.residual)})
	}
	for _, r := range results {
		at = append(at, slices.Index(layers, r.layer))
	}
	return chain, at, nil
}

// LoadTuned prepares a graph once for each share of a tuning. What the tuning leaves alone is in memory once.
func LoadTuned(g Graph, t Tuning, shares ...float32) ([]*Network, error) {
	networks, shared := make([]*Network, len(shares)), packed{}
	for i, share := range shares {
		var err error
		if first := slices.Index(shares, share); first < i {
			networks[i] = networks[first]
		} else if networks[i], err = load(kernel.Active(), g, t.adding(share), shared.interleavedStage); err != nil {
			return nil, err
		}
	}
	return networks, nil
}

// packed holds the stages of one graph by name and by the first of their weights.
type packed map[packedKey]stage

type packedKey struct {
	name  string
	first *float32
}

func (p packed) interleavedStage(set kernel.Set, l *layer) (stage, *layer) {
	if len(l.weights.Values) == 0 {
		return interleavedStage(set, l)
	}
	key := packedKey{l.name, &l.weights.Values[0]}
	if _, done := p[key]; !done {
		p[key], _ = interleavedStage(set, l)
	}
	return p[key], l.in
}

func (t Tuning) adding(share float32) func([]result) error {
	return func(results []result) error { return t.addTo(results, share) }
}

func (t Tuning) addTo(results []result, share float32) error {
	if len(t) == 0 || share == 0 {
		return nil
	}
	layers := ordered(results)[1:]
	if !slices.EqualFunc(t, layers, func(change []float32, l *layer) bool {
		return len(change) == 0 || len(change) == (l.weights.In+1)*l.weights.Out
	}) {
		return errors.New("its tuning was made for another network")
	}
	for i, l := range layers {
		if len(t[i]) > 0 {
			l.weights = l.weights.Plus(t[i], share)
		}
	}
	return nil
}
