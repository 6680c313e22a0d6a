package subspace

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// PCA returns the map onto the directions of greatest variance, the greatest first. Its rows are orthonormal.
// It gives fewer than dims if the samples span fewer.
func PCA(x Samples, dims int) (Linear, error) {
	dims = min(dims, x.Dim, x.Len()-1)
	basis, err := Principal(x, dims+dims/2+10)
	if err != nil {
		return Linear{}, err
	}
	inside := basis.Apply(x)
	_, rotation, err := Leading(Covariance(inside, inside), dims)
	if err != nil {
		return Linear{}, err
	}
	return basis.Then(Centred(rotation, make([]float64, inside.Dim))), nil
}

// Principal returns an orthonormal map onto about the same space as PCA's, with its axes in no order. That is enough
// for a method that is blind to rotations, and needs no eigenvectors, which gonum takes an hour to find for
// thousands of dimensions. It is the randomised range finder of Halko, Martinsson and Tropp, with a fixed seed.
func Principal(x Samples, dims int) (Linear, error) {
	if x.Len() < 2 {
		return Linear{}, ErrDegenerate
	}
	mean := x.Mean()
	dims = min(dims, x.Dim, x.Len()-1)
	random, basis := rand.New(rand.NewPCG(1, 1)), NewSamples(dims, x.Dim)
	for i := range basis.Values {
		basis.Values[i] = float32(random.NormFloat64())
	}
	const powerSteps = 3
	for range powerSteps {
		var err error
		inside := x.times(basis.transposed())
		if basis, err = orthonormal(FromRows(Covariance(inside, x))); err != nil {
			return Linear{}, err
		}
	}
	return Centred(basis.Dense(), mean), nil
}

// orthonormal whitens the rows against each other. The first pass has a ridge, since float32 products cannot resolve
// a steep spectrum; the later ones remove what it left.
func orthonormal(rows Samples) (Samples, error) {
	for _, ridge := range []float64{1e-4, 1e-5} {
		w, err := Whitening(rows.Products(rows).Dense(), ridge)
		if err != nil {
			return Samples{}, err
		}
		rows = FromRows(w).times(rows)
	}
	return rows, nil
}

// Restore returns the map back from the outputs of an orthonormal map, fitted to samples with the given mean.
func (l Linear) Restore(mean []float64) Linear {
	return Linear{mat.DenseCopyOf(l.W.T()), mat.NewVecDense(len(mean), mean)}
}
