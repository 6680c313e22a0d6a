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

// Network is an RBF made ready for the device: it maps one vector at a time, in float32.
type Network struct {
	centres *subspace.Centres
	weights *subspace.Projection
}

// NewNetwork prepares an RBF from its centres and its W.
func NewNetwork(centres subspace.Samples, weights *subspace.Projection) *Network {
	return &Network{subspace.NewCentres(centres), weights}
}

// Apply sets dst to W φ(centres, c).
func (n *Network) Apply(dst, c []float32) {
	phi := make([]float32, n.centres.Len())
	n.centres.SquaredDistances(phi, c)
	multiquadric(phi)
	n.weights.Apply(dst, phi)
}
