// Package ccarbf super-resolves features, after Mamatha, "Multiview Face Recognition based on Canonical Correlated
// PCA", and Huang and He (2011).
//
// CCA takes low- and high-resolution features to coherent features CL and CH, whose elements are correlated pair by
// pair. An RBF network then maps CL to CH, so that a low-resolution probe can be compared with a high-resolution
// gallery. The package knows nothing of faces.
package ccarbf

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"edged/inference/subspace"
)

// Coherent holds the maps to CL and CH, and the correlation of each pair of outputs, the greatest first.
type Coherent struct {
	Low, High    subspace.Linear
	Correlations []float64
}

// CCA solves C22⁻¹ C21 C11⁻¹ C12 v = ρ² v for the high side and takes u ∝ C11⁻¹ C12 v for the low side. (The paper
// prints transposes for the inverses.) Each ridge is a multiple of its side's mean variance.
func CCA(low, high subspace.Samples, dims int, lowRidge, highRidge float64) (Coherent, error) {
	if low.Len() < 2 {
		return Coherent{}, subspace.ErrDegenerate
	}
	c12 := subspace.Covariance(low, high)
	regression, err := subspace.Solve(subspace.Covariance(low, low), c12, lowRidge)
	if err != nil {
		return Coherent{}, err
	}
	whitening, err := subspace.Whitening(subspace.Covariance(high, high), highRidge)
	if err != nil {
		return Coherent{}, err
	}
	var explained, u, v mat.Dense
	explained.Mul(c12.T(), regression)
	squares, rotation, err := subspace.Leading(subspace.Sandwich(whitening, &explained), min(dims, low.Dim))
	if err != nil {
		return Coherent{}, err
	}
	v.Mul(rotation, whitening)
	u.Mul(&v, regression.T())
	correlations, inverses := make([]float64, len(squares)), make([]float64, len(squares))
	for i, square := range squares {
		correlations[i] = math.Sqrt(square)
		inverses[i] = 1 / max(correlations[i], 1e-6)
	}
	return Coherent{subspace.Centred(&u, low.Mean()).Weighted(inverses), subspace.Centred(&v, high.Mean()), correlations}, nil
}

// Estimate returns the map from low-resolution features to the high-resolution ones that they predict: each element
// of CL shrunk by its correlation, then carried back from CH. CCA must have kept every dimension of the high side.
func (c Coherent) Estimate() (subspace.Linear, error) {
	var inverse mat.Dense
	if err := inverse.Inverse(c.High.W); err != nil {
		return subspace.Linear{}, errors.Join(subspace.ErrDegenerate, err)
	}
	return c.Low.Weighted(c.Correlations).Then(subspace.Centred(&inverse, c.High.B.RawVector().Data)), nil
}
