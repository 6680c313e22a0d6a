package ccarbf

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"edged/inference/subspace"
)

// Coherent holds the maps to CL and CH, and the correlation of each pair of outputs, the greatest first.
type Coherent struct {
	Low, High    subspace.Linear
	Correlations []float64
}

// CCA solves R1 v = ρ² v for the high side, keeps the first dims, and takes u ∝ C22⁻¹ C21 v for the low side, which
// solves R2. Each ridge is a multiple of its side's mean variance.
func CCA(low, high subspace.Samples, dims int, lowRidge, highRidge float64) (Coherent, error) {
	if low.Len() < 2 {
		return Coherent{}, subspace.ErrDegenerate
	}
	c21 := subspace.Covariance(low, high)
	regression, err := subspace.Solve(subspace.Covariance(low, low), c21, lowRidge)
	if err != nil {
		return Coherent{}, err
	}
	whitening, err := subspace.Whitening(subspace.Covariance(high, high), highRidge)
	if err != nil {
		return Coherent{}, err
	}
	var explained, u, v mat.Dense
	explained.Mul(c21.T(), regression)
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
