package lknr

import (
	"errors"

	"edged/inference/subspace"
)

// Tables is a Patch in float32.
type Tables struct{ Reduce, Centres, Weights, Restore subspace.Samples }

// Frontaliser applies a bank. It is immutable.
type Frontaliser struct {
	grid                      Grid
	kernel                    Kernel
	patches                   []prepared
	codeLength, scratchLength int
}

type prepared struct {
	reduce, weights, restore *subspace.Projection
	centres                  *subspace.Centres
}

// NewFrontaliser checks that the tables fit each other and prepares them.
func NewFrontaliser(g Grid, k Kernel, tables []Tables) (*Frontaliser, error) {
	misfit := errors.New("the shapes of an LKNR bank do not fit")
	if !g.Valid() || len(tables) != g.Count() {
		return nil, misfit
	}
	f := &Frontaliser{grid: g, kernel: k}
	for _, t := range tables {
		if t.Reduce.Dim != g.PatchValues()+1 || t.Centres.Dim != t.Reduce.Len() || t.Weights.Dim != t.Centres.Len()+1 ||
			t.Restore.Dim != t.Weights.Len()+1 || t.Restore.Len() != g.PatchValues() {
			return nil, misfit
		}
		f.patches = append(f.patches, prepared{
			subspace.NewProjection(t.Reduce), subspace.NewProjection(t.Weights), subspace.NewProjection(t.Restore), subspace.NewCentres(t.Centres),
		})
		f.codeLength += t.Weights.Len()
		f.scratchLength = max(f.scratchLength, g.PatchValues()+t.Centres.Dim+t.Centres.Len())
	}
	return f, nil
}

// CodeLength returns the length of a Code.
func (f *Frontaliser) CodeLength() int { return f.codeLength }

// Code returns the PCA coordinates of all frontal patches, end to end.
func (f *Frontaliser) Code(posed []float32) []float32 {
	code, scratch := make([]float32, f.codeLength), make([]float32, f.scratchLength)
	rest := code
	for i, p := range f.patches {
		dims, values := p.reduce.Dims()
		patch, reduced, s := scratch[:values], scratch[values:][:dims], scratch[values+dims:][:p.centres.Len()]
		f.grid.cut(patch, posed, i)
		p.reduce.Apply(reduced, patch)
		f.kernel.against(s, p.centres, reduced)
		outputs, _ := p.weights.Dims()
		p.weights.Apply(rest[:outputs], s)
		rest = rest[outputs:]
	}
	return code
}

// Draw returns the frontal picture of a Code.
func (f *Frontaliser) Draw(code []float32) []float32 {
	picture, patch := make([]float32, f.grid.Values()), make([]float32, f.grid.PatchValues())
	for i, p := range f.patches {
		_, inputs := p.restore.Dims()
		p.restore.Apply(patch, code[:inputs])
		f.grid.blend(picture, patch, i)
		code = code[inputs:]
	}
	return picture
}
