package backprop

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"edged/inference/subspace"
	"edged/internal/kernel"
)

const (
	// damping keeps directions in which next to nothing varies from getting huge steps. It is a share of the mean.
	damping = 0.02
	// The last layer moves this much as fast as the first. Late layers learn the examples by heart soonest.
	lastRate = 0.4
	// A depthwise filter's step, as a share of its taps' size.
	filterRate = 0.25
)

// moments are the sums of a 1×1 layer's inputs times its inputs, and of its gradients times its gradients.
type moments struct {
	inputs, gradients []float32
	pixels            int
}

func (l *layer) momentColumns() int { return (l.In + 1 + 31) &^ 31 }

func (m *moments) add(p *Pass, l *layer, src, gradient []float32) {
	if l.Depthwise || l.frozen {
		return
	}
	columns, pixels := l.momentColumns(), l.out.pixels()
	if m.inputs == nil {
		m.inputs, m.gradients = make([]float32, l.summedRows()*columns), make([]float32, l.Out*l.Out)
	}
	// The kernel reads whole panels, past the last pixel's spare channels.
	padded := p.take()
	defer p.give(padded)
	padded = append(padded[:0], src[:pixels*l.in.stride()]...)
	in := l.in.withOnes(append(padded, p.zeros[:32]...))
	p.set.AddOuterProducts(m.inputs, in, in, l.summedRows(), columns, pixels)
	p.set.AddOuterProducts(m.gradients, l.out.of(gradient), l.out.of(gradient), l.Out, l.Out, pixels)
	m.pixels += pixels
}

// Optimiser is Adam in coordinates in which each 1×1 layer's inputs are white and its outputs matter about equally
// (after Martens and Grosse's K-FAC). The published network has no normalising layers left, and in plain coordinates
// no one rate suits its weights.
type Optimiser struct {
	*Network
	states []state
	steps  int
}

type state struct {
	// A step u in the coordinates changes a 1×1 layer by inᵀ u out, and any other by scale × u.
	in, inTurned, out, outTurned, scale []float32
	mean, square                        []float32
}

// NewOptimiser finds the coordinates on the examples that survey runs through the pass, forwards and backwards.
func (n *Network) NewOptimiser(survey func(*Pass) error) (*Optimiser, error) {
	p := n.NewPass()
	p.moments = make([]moments, len(n.layers))
	if err := survey(p); err != nil {
		return nil, err
	}
	o := &Optimiser{Network: n, states: make([]state, len(n.layers))}
	for i := range n.layers {
		s, l := &o.states[i], &n.layers[i]
		s.mean, s.square = make([]float32, len(n.tuning[i])), make([]float32, len(n.tuning[i]))
		if l.frozen {
			continue
		}
		if l.Depthwise {
			s.scale = filterScales(l)
		} else if err := s.whiten(l, &p.moments[i]); err != nil {
			return nil, err
		}
	}
	return o, nil
}

// filterScales lets each channel's filter change in proportion to its size. The bias stays.
func filterScales(l *layer) []float32 {
	squares, scales := make([]float32, l.Out), make([]float32, (l.In+1)*l.Out)
	for i, v := range l.Values {
		squares[i%l.Out] += v * v / float32(l.In)
	}
	for i := range l.Values {
		scales[i] = float32(filterRate * math.Sqrt(float64(squares[i%l.Out])))
	}
	return scales
}

// whiten sets the coordinates so that a step of ones changes the outputs by about their own deviation.
func (s *state) whiten(l *layer, m *moments) error {
	rows := l.In + 1
	inputs := subspace.Samples{Dim: l.momentColumns(), Values: m.inputs}.Dense().Slice(0, rows, 0, rows)
	second := mat.DenseCopyOf(inputs)
	second.Scale(1/float64(m.pixels), second)
	// Without their means, which only the bias should carry.
	centring := mat.DenseCopyOf(mat.NewDiagDense(rows, nil))
	for i := range rows {
		centring.Set(i, l.In, -second.At(i, l.In))
		centring.Set(i, i, 1)
	}
	covariance := subspace.Sandwich(centring, second)
	weights := subspace.Samples{Dim: l.Out, Values: slices.Concat(l.Values, make([]float32, l.Out))}.Dense()
	variances := subspace.Sandwich(mat.DenseCopyOf(weights.T()), covariance)

	inScales, outScales := make([]float64, rows), make([]float64, l.Out)
	for i := range inScales {
		inScales[i] = 1 / math.Sqrt(covariance.At(i, i)+1e-6*mat.Trace(covariance))
	}
	for j := range outScales {
		outScales[j] = math.Sqrt(variances.At(j, j))
	}
	in, err := evening(covariance, inScales)
	if err != nil {
		return err
	}
	in.Scale(1/math.Sqrt(mat.Trace(subspace.Sandwich(in, covariance))), in)
	in.Mul(mat.DenseCopyOf(in), centring)
	out, err := evening(subspace.Samples{Dim: l.Out, Values: m.gradients}.Dense(), outScales)
	if err != nil {
		return err
	}
	s.in, s.inTurned = subspace.FromRows(in).Values, subspace.FromRows(in.T()).Values
	s.out, s.outTurned = subspace.FromRows(out).Values, subspace.FromRows(out.T()).Values
	return nil
}

// evening returns the map that scales each element, turns to the principal axes of the moments, and divides each
// axis by the root of its moment. The divisions leave the mean square as it is.
func evening(moments *mat.Dense, scales []float64) (*mat.Dense, error) {
	n := len(scales)
	scaling := mat.DenseCopyOf(mat.NewDiagDense(n, scales))
	scaled := subspace.Sandwich(scaling, moments)
	values, axes, err := subspace.Leading(scaled, n)
	if err != nil {
		return nil, err
	}
	var meanSquare float64
	for i, v := range values {
		values[i] = 1 / math.Sqrt(v+damping*mat.Trace(scaled)/float64(n))
		meanSquare += values[i] * values[i] / float64(n)
	}
	axes.Apply(func(i, j int, v float64) float64 { return v * values[i] / math.Sqrt(meanSquare) * scales[j] }, axes)
	return axes, nil
}

// Step moves the weights against the passes' summed gradients, and clears those. The rate is about the share of its
// deviation by which a layer's output changes.
func (o *Optimiser) Step(passes []*Pass, rate float32) {
	o.steps++
	var group sync.WaitGroup
	for i := range o.layers {
		group.Go(func() { o.stepLayer(i, passes, rate*float32(math.Pow(lastRate, float64(i)/float64(len(o.layers))))) })
	}
	group.Wait()
}

func (o *Optimiser) stepLayer(i int, passes []*Pass, rate float32) {
	l, s, change := &o.layers[i], &o.states[i], o.tuning[i]
	if l.frozen {
		return
	}
	step := make([]float32, len(change))
	for _, p := range passes {
		for k, v := range p.sums[i][:len(step)] {
			step[k] += v
		}
		clear(p.sums[i])
	}
	if l.Depthwise {
		s.adam(step, o.steps)
		for k, scale := range s.scale {
			step[k] *= scale
		}
	} else {
		step = between(s.in, step, s.outTurned, l.In+1, l.Out)
		s.adam(step, o.steps)
		step = between(s.inTurned, step, s.out, l.In+1, l.Out)
	}
	for k, v := range step {
		change[k] -= rate * v
	}
	o.pack(i)
}

// adam replaces a gradient by the step that it calls for.
func (s *state) adam(gradient []float32, steps int) {
	const meanKept, squareKept = 0.9, 0.99
	unbias := float32(math.Sqrt(1-math.Pow(squareKept, float64(steps))) / (1 - math.Pow(meanKept, float64(steps))))
	for k, g := range gradient {
		s.mean[k] += (1 - meanKept) * (g - s.mean[k])
		s.square[k] += (1 - squareKept) * (g*g - s.square[k])
		gradient[k] = unbias * s.mean[k] / float32(math.Sqrt(float64(s.square[k]+1e-24)))
	}
}

// between returns left × m × right, for square left and right.
func between(left, m, right []float32, rows, columns int) []float32 {
	half, whole := make([]float32, len(m)), make([]float32, len(m))
	kernel.MatMul(half, left, m, rows, rows, columns)
	kernel.MatMul(whole, half, right, rows, columns, columns)
	return whole
}
