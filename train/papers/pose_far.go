package papers

import (
	"edged/inference/ccarbf"
	"edged/inference/lknr"
	"edged/inference/subspace"
)

// These settings were chosen with the probes of the second fold.
const (
	farDims, farRidge  = 100, 1
	farCentres, farTau = 300, 1
)

// farMethods name 16 px probes. What they fit on the probe's side is fitted to 16 px copies of the training photos.
func farMethods() []poseMethod {
	return []poseMethod{
		{"No frontalisation", func(t *training) (recogniser, error) { return fisherAlone(t.frontal, alignedPixels) }},
		{"The warp alone", (*training).warpAlone},
		{"LKNR", farLKNR},
		{"CCA-RBF without the warp", func(t *training) (recogniser, error) { return superResolving(t, alignedPixels) }},
		{"CCA-RBF", func(t *training) (recogniser, error) { return superResolving(t, warpedPixels) }},
		{"LKNR, then CCA-RBF", farBoth},
		{"LKNR and CCA-RBF, scores added", farSum},
	}
}

// farBank is LKNR for 16 px faces, with its virtual views of the training copies.
type farBank struct {
	bank    frontalise
	virtual subspace.Samples
}

func (t *training) fitFarBank() (b farBank, err error) {
	r := regression{kind: lknr.Gaussian, patch: 40, step: 40, corrects: true, centres: 150}
	if b.bank, err = t.fitBank(r, t.far, warpedPixels); err == nil {
		b.virtual, err = t.unseen(r, t.far)
	}
	return b, err
}

func (b farBank) turn(views []*sitting) subspace.Samples { return b.bank(stack(views, warpedPixels)) }

func farLKNR(t *training) (recogniser, error) {
	b, err := t.farBank()
	if err != nil {
		return recogniser{}, err
	}
	fisher, err := t.fisherWith(b.virtual, t.far)
	return recogniser{
		probes:  func(views []*sitting) subspace.Samples { return fisher(b.turn(views)) },
		gallery: func(views []*sitting) subspace.Samples { return fisher(stack(views, warpedPixels)) },
	}, err
}

func superResolving(t *training, pixels func(*sitting) []float32) (recogniser, error) {
	return t.fitCCARBF(stack(t.far, pixels), func(views []*sitting) subspace.Samples { return stack(views, pixels) }, pixels)
}

func farBoth(t *training) (recogniser, error) {
	b, err := t.farBank()
	if err != nil {
		return recogniser{}, err
	}
	return t.fitCCARBF(b.virtual, b.turn, warpedPixels)
}

func farSum(t *training) (recogniser, error) {
	a, err := farLKNR(t)
	if err != nil {
		return recogniser{}, err
	}
	b, err := superResolving(t, warpedPixels)
	joined := func(first, second func([]*sitting) subspace.Samples) func([]*sitting) subspace.Samples {
		return func(views []*sitting) (both subspace.Samples) {
			x, y := directions(first(views)), directions(second(views))
			for i := range views {
				both.Append(x.Row(i), y.Row(i))
			}
			return both
		}
	}
	return recogniser{joined(a.probes, b.probes), joined(a.gallery, b.gallery)}, err
}

// fitCCARBF maps small faces, given for training and as a function for probes, to the coherent features of the close
// frontal photo. As in the product, the RBF corrects what CCA alone predicts.
func (t *training) fitCCARBF(small subspace.Samples, ofProbes func([]*sitting) subspace.Samples, pixels func(*sitting) []float32) (recogniser, error) {
	lowSpace, err := subspace.Principal(weighted(small), eigenfaces)
	if err != nil {
		return recogniser{}, err
	}
	highSpace, err := subspace.Principal(weighted(stack(t.frontal, pixels)), eigenfaces)
	if err != nil {
		return recogniser{}, err
	}
	low, high := lowSpace.Apply(weighted(small)), highSpace.Apply(weighted(stack(t.fronts(t.far), pixels)))
	coherent, err := ccarbf.CCA(low, high, farDims, farRidge, farRidge)
	if err != nil {
		return recogniser{}, err
	}
	toLow, toHigh := coherent.Low.Weighted(coherent.Correlations), coherent.High
	cl, near := toLow.Apply(low), spread(toLow, low, rbfSpread)
	centres := someOf(near.Apply(low), farCentres)
	rbf, err := ccarbf.Approximate(near.Apply(low), cl.Minus(toHigh.Apply(high)), centres, farTau)
	return recogniser{
		probes: func(views []*sitting) subspace.Samples {
			x := lowSpace.Apply(weighted(ofProbes(views)))
			return toLow.Apply(x).Minus(rbf.Apply(near.Apply(x)))
		},
		gallery: func(views []*sitting) subspace.Samples {
			return toHigh.Apply(highSpace.Apply(weighted(stack(views, pixels))))
		},
	}, err
}
