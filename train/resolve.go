package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"edged/inference/ccarbf"
	"edged/inference/subspace"
)

const (
	// CCA keeps this share of the embedding's dimensions: those that a far face still tells of.
	coherentShare       = 0.5
	lowRidge, highRidge = 1, 0.3
	rbfCentres, rbfTau  = 600, 0.01
	// No centre that reaches a pack is a mean over fewer people than this.
	leastInCentre = 5
)

// fitCCARBF fits the way from a far face's embedding to that of the close face, less its mean, times the view's Blend.
func (s *space) fitCCARBF(plan *viewPlan, samples []*sample, random *rand.Rand) error {
	low, high := gather(samples, embeddingOf), gather(samples, s.targetOf)
	coherent, err := ccarbf.CCA(low, high, int(coherentShare*float64(low.Dim)), lowRidge, highRidge)
	if err != nil {
		return err
	}
	// Distances weigh each pair by its correlation, and are about one, as φ expects.
	toCL := coherent.Low.Weighted(coherent.Correlations)
	toCL = toCL.Weighted(slices.Repeat([]float64{1 / math.Sqrt(meanSquaredLength(toCL.Apply(low)))}, len(coherent.Correlations)))
	cl, ch := toCL.Apply(low), coherent.High.Apply(high)
	rbf, err := ccarbf.Approximate(cl, ch, subspace.KMeans(cl, peopleOf(samples), rbfCentres, leastInCentre, random), rbfTau)
	if err != nil {
		return err
	}
	// The embedding is not in the coherent space, so the answer is carried back from CH.
	restore, err := subspace.Regress(ch, high, 1e-4)
	if err != nil {
		return err
	}
	answer := rbf.W.Then(subspace.Centred(restore.W, ch.Mean())).Weighted(slices.Repeat([]float64{float64(plan.Blend)}, high.Dim))
	plan.CCA, plan.Centres, plan.RBF = toCL.Table(), rbf.Centres, answer.Table()
	return nil
}
