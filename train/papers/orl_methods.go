package papers

import (
	"edged/inference/ccarbf"
	"edged/inference/subspace"
)

// orlMethod is one row. prepare does the work that does not depend on the number of dimensions.
type orlMethod struct {
	name    string
	prepare func(orlSplit) (orlNamer, error)
}

// orlNamer returns a person for each probe.
type orlNamer func(dims int) ([]int, error)

// orlMethods ends with our best.
func orlMethods() []orlMethod {
	return []orlMethod{
		{"PCA alone", pcaAlone},
		{"CCA-RBF as printed", func(s orlSplit) (orlNamer, error) { return asPrinted(s, linearFeatures) }},
		{"The same with Gaussian kernel PCA", func(s orlSplit) (orlNamer, error) { return asPrinted(s, gaussianFeatures) }},
		{"Our best without the copies", func(s orlSplit) (orlNamer, error) { return ourBest(s, 1) }},
		{"Our best", func(s orlSplit) (orlNamer, error) { return ourBest(s, min(mostCopies, copiesAPerson/s.photos)) }},
	}
}

func lowPixels(p *orlPhoto) []float32  { return shrink(p.high.Plane(0)) }
func highPixels(p *orlPhoto) []float32 { return p.high.Plane(0) }

// features is PCA or kernel PCA, with the leading component first.
type features interface {
	Apply(subspace.Samples) subspace.Samples
}

func linearFeatures(x subspace.Samples) (features, error) { return subspace.PCA(x, usualDims) }

// The paper gives no width.
func gaussianFeatures(x subspace.Samples) (features, error) {
	const width = 4
	return subspace.FitKernelPCA(x, usualDims, width)
}

// leading keeps the first elements of each sample.
func leading(x subspace.Samples, dims int) (first subspace.Samples) {
	for i := range x.Len() {
		first.Append(x.Row(i)[:min(dims, x.Dim)])
	}
	return first
}

// nearestPerson names each probe after the nearest training photo.
func (s orlSplit) nearestPerson(probes, training subspace.Samples) []int {
	named := nearest(probes, training)
	for i, row := range named {
		named[i] = s.training[row].person
	}
	return named
}

// pcaAlone shrinks the gallery to 8×8 and compares eigenface coordinates.
func pcaAlone(s orlSplit) (orlNamer, error) {
	low := stack(s.training, lowPixels)
	pca, err := linearFeatures(low)
	if err != nil {
		return nil, err
	}
	training, probes := pca.Apply(low), pca.Apply(stack(s.probes, lowPixels))
	return func(dims int) ([]int, error) {
		return s.nearestPerson(leading(probes, dims), leading(training, dims)), nil
	}, nil
}

// asPrinted follows the paper step by step, with its misprints put right: plain CCA, an RBF through every training
// photo, and the nearest neighbour.
func asPrinted(s orlSplit, fit func(subspace.Samples) (features, error)) (orlNamer, error) {
	const tau, noRidge = 0.001, 1e-6
	lowImages, highImages := stack(s.training, lowPixels), stack(s.training, highPixels)
	lowSpace, err := fit(lowImages)
	if err != nil {
		return nil, err
	}
	highSpace, err := fit(highImages)
	if err != nil {
		return nil, err
	}
	allLow, allHigh, probes := lowSpace.Apply(lowImages), highSpace.Apply(highImages), lowSpace.Apply(stack(s.probes, lowPixels))
	return func(dims int) ([]int, error) {
		low, high := leading(allLow, dims), leading(allHigh, dims)
		coherent, err := ccarbf.CCA(low, high, dims, noRidge, noRidge)
		if err != nil {
			return nil, err
		}
		ch := coherent.High.Apply(high)
		rbf, err := ccarbf.Interpolate(coherent.Low.Apply(low), ch, tau)
		if err != nil {
			return nil, err
		}
		return s.nearestPerson(rbf.Apply(coherent.Low.Apply(leading(probes, dims))), ch), nil
	}, nil
}
