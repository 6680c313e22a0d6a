package lknr

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"edged/inference/subspace"
	"edged/internal/kernel"
)

// Settings describe a bank.
type Settings struct {
	Grid   Grid
	Kernel Kernel
	Lambda float64
	Dims   int // patches are reduced by PCA to this length, on both sides
}

// Bank is the regression for one pose.
type Bank struct {
	Settings
	Patches []Patch
}

// Patch is the regression for one place in the grid.
type Patch struct {
	Reduce  subspace.Linear  // a posed patch to its PCA coordinates
	Centres subspace.Samples // Xp, reduced
	Weights subspace.Linear  // X0 (R + λI)⁻¹: s to the frontal patch's PCA coordinates
	Restore subspace.Linear  // those to pixels
}

// Fit fits the paper's form, in which every posed picture is a centre.
func Fit(posed, frontal subspace.Samples, s Settings) (*Bank, error) {
	return fit(posed, frontal, posed, s, func(r, x0 subspace.Samples) (subspace.Linear, error) {
		gram := r.Dense()
		for i := range r.Len() {
			gram.Set(i, i, gram.At(i, i)+s.Lambda)
		}
		// LU, since R need not be positive definite for a fractional degree.
		var solution mat.Dense
		if err := solution.Solve(gram, x0.Dense()); err != nil {
			return subspace.Linear{}, errors.Join(subspace.ErrDegenerate, err)
		}
		return subspace.Linear{W: mat.DenseCopyOf(solution.T()), B: mat.NewVecDense(x0.Dim, nil)}, nil
	})
}

// FitToCentres fits the weights to all pairs by least squares, but keeps only the given posed pictures as centres.
// A bank can then learn from more pictures than it has room, or permission, to hold. Lambda is here a multiple of
// the mean variance of s.
func FitToCentres(posed, frontal, centres subspace.Samples, s Settings) (*Bank, error) {
	return fit(posed, frontal, centres, s, func(r, x0 subspace.Samples) (subspace.Linear, error) {
		return subspace.Regress(r, x0, s.Lambda)
	})
}

func fit(posed, frontal, centres subspace.Samples, s Settings, solve func(r, x0 subspace.Samples) (subspace.Linear, error)) (*Bank, error) {
	if !s.Grid.Valid() || posed.Dim != s.Grid.Values() || frontal.Dim != posed.Dim || frontal.Len() != posed.Len() {
		return nil, fmt.Errorf("the grid %+v does not fit the pictures", s.Grid)
	}
	bank := &Bank{s, make([]Patch, s.Grid.Count())}
	for i := range bank.Patches {
		xp, x0, p := s.Grid.cutAll(posed, i), s.Grid.cutAll(frontal, i), &bank.Patches[i]
		reduce, err := subspace.PCA(xp, s.Dims)
		if err != nil {
			return nil, err
		}
		reduced := reduce.Apply(xp)
		scale := math.Sqrt(float64(reduced.Len()) / float64(kernel.Dot(reduced.Values, reduced.Values)))
		p.Reduce = reduce.Weighted(slices.Repeat([]float64{scale}, reduced.Dim))
		p.Centres = p.Reduce.Apply(s.Grid.cutAll(centres, i))
		target, err := subspace.PCA(x0, s.Dims)
		if err != nil {
			return nil, err
		}
		p.Restore = target.Restore(x0.Mean())
		if p.Weights, err = solve(s.Kernel.all(p.Centres, p.Reduce.Apply(xp)), target.Apply(x0)); err != nil {
			return nil, err
		}
	}
	return bank, nil
}

func (g Grid) cutAll(pictures subspace.Samples, patch int) subspace.Samples {
	patches := subspace.NewSamples(pictures.Len(), g.PatchValues())
	for i := range pictures.Len() {
		g.cut(patches.Row(i), pictures.Row(i), patch)
	}
	return patches
}

// Fold returns the map from a Frontaliser's Code to what features gives for the frontal picture, so that
// recognition never has to draw it.
func (b *Bank) Fold(features subspace.Linear) subspace.Linear {
	var pictures subspace.Samples // of each element of the code
	mean := make([]float32, b.Grid.Values())
	for i, p := range b.Patches {
		columns := subspace.FromRows(p.Restore.W.T())
		for k := range columns.Len() {
			picture := make([]float32, b.Grid.Values())
			b.Grid.blend(picture, columns.Row(k), i)
			pictures.Append(picture)
		}
		b.Grid.blend(mean, subspace.FromRows(p.Restore.B).Values, i)
	}
	offset := features.Apply(subspace.Samples{Dim: len(mean), Values: mean}).Dense().RawRowView(0)
	return subspace.Linear{W: subspace.FromRows(features.W).Products(pictures).Dense(), B: mat.NewVecDense(len(offset), offset)}
}

// Tables returns the bank in the form in which it is stored.
func (b *Bank) Tables() []Tables {
	tables := make([]Tables, len(b.Patches))
	for i, p := range b.Patches {
		tables[i] = Tables{p.Reduce.Table(), p.Centres, p.Weights.Table(), p.Restore.Table()}
	}
	return tables
}
