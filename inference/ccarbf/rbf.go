package ccarbf

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"edged/inference/subspace"
)

// RBF is the map c → W φ(centres, c), with the multiquadric φ(a, b) = sqrt(‖a − b‖² + 1). The Gram inverse is part of W.
type RBF struct {
	Centres subspace.Samples
	W       subspace.Linear
}

// Interpolate fits the paper's form, in which every sample is a centre: W = CH (Φ + τI)⁻¹. Φ has one positive
// eigenvalue and the rest negative, so it is solved by LU, and it is a negative τ that smooths.
func Interpolate(cl, ch subspace.Samples, tau float64) (RBF, error) {
	phi := activations(cl, cl).Dense()
	for i := range cl.Len() {
		phi.Set(i, i, phi.At(i, i)+tau)
	}
	var solution mat.Dense
	if err := solution.Solve(phi, ch.Dense()); err != nil {
		return RBF{}, errors.Join(subspace.ErrDegenerate, err)
	}
	return RBF{cl, subspace.Linear{W: mat.DenseCopyOf(solution.T()), B: mat.NewVecDense(ch.Dim, nil)}}, nil
}

// Approximate fits the form for many samples and fewer centres: W = CH Φᵀ (Φ Φᵀ + τI)⁻¹, with a bias. Here τ is a
// multiple of the activations' mean variance.
func Approximate(cl, ch, centres subspace.Samples, tau float64) (RBF, error) {
	if centres.Len() == 0 {
		return RBF{}, subspace.ErrDegenerate
	}
	w, err := subspace.Regress(activations(cl, centres), ch, tau)
	return RBF{centres, w}, err
}

// Apply maps every sample.
func (r RBF) Apply(cl subspace.Samples) subspace.Samples {
	return r.W.Apply(activations(cl, r.Centres))
}

func activations(c, centres subspace.Samples) subspace.Samples {
	phi := c.SquaredDistances(centres)
	multiquadric(phi.Values)
	return phi
}

func multiquadric(squaredDistances []float32) {
	for i, d := range squaredDistances {
		squaredDistances[i] = float32(math.Sqrt(float64(d + 1)))
	}
}

// Corrector applies an RBF that was fitted to what CCA leaves unexplained, to one vector at a time.
type Corrector struct {
	centres *subspace.Centres
	weights *subspace.Projection
}

// NewCorrector prepares an RBF whose output is as long as its input.
func NewCorrector(centres subspace.Samples, weights *subspace.Projection) *Corrector {
	return &Corrector{subspace.NewCentres(centres), weights}
}

// Correct adds W φ(centres, c) to c.
func (r *Corrector) Correct(c []float32) {
	scratch := make([]float32, r.centres.Len()+len(c))
	phi, correction := scratch[len(c):], scratch[:len(c)]
	r.centres.SquaredDistances(phi, c)
	multiquadric(phi)
	r.weights.Apply(correction, phi)
	for i, v := range correction {
		c[i] += v
	}
}
