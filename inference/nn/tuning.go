package nn

import (
	"errors"
	"fmt"
	"slices"

	"edged/internal/kernel"
)

// Tuning is what training adds to a network's published weights: for each of its Layers, In rows of Out values and
// then one row for the bias. An empty Tuning changes nothing.
type Tuning [][]float32

// Times returns a share of the tuning, or nil if that is nothing.
func (t Tuning) Times(share float32) (part Tuning) {
	for i := 0; i < len(t) && share != 0; i++ {
		part = append(part, make([]float32, len(t[i])))
		for k, v := range t[i] {
			part[i][k] = share * v
		}
	}
	return part
}

// Layer is one convolution of a chain, as training sees it. It computes activation(filter(input) + residual).
type Layer struct {
	kernel.Weights // inputs are ordered by row, column and channel
	Depthwise      bool
	Size, Stride   int
	Padded         bool // so that the output is the input divided by the stride, rounded up
	Residual       int  // an earlier layer, or −1
}

// Layers returns a network that is one chain of convolutions, and the layer of each output.
func Layers(s Source, outputs ...string) (chain []Layer, at []int, err error) {
	results, _, err := read(s, outputs)
	if err != nil {
		return nil, nil, err
	}
	layers := ordered(results)[1:]
	for i, l := range layers {
		w := l.window
		if l.op != opConv && l.op != opDepthwise || slices.Index(layers, l.in) != i-1 || max(w.top, w.bottom, w.left, w.right) > 0 {
			return nil, nil, fmt.Errorf("the network's layer %.100q cannot be tuned", l.name)
		}
		chain = append(chain, Layer{l.weights, l.op == opDepthwise, w.size, w.stride, w.same, slices.Index(layers, l.residual)})
	}
	for _, r := range results {
		at = append(at, slices.Index(layers, r.layer))
	}
	return chain, at, nil
}

func (t Tuning) addTo(results []result) error {
	if len(t) == 0 {
		return nil
	}
	layers := ordered(results)[1:]
	if !slices.EqualFunc(t, layers, func(change []float32, l *layer) bool { return len(change) == (l.weights.In+1)*l.weights.Out }) {
		return errors.New("its tuning was made for another network")
	}
	for i, l := range layers {
		l.weights = l.weights.Plus(t[i])
	}
	return nil
}
