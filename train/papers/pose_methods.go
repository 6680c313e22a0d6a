package papers

import (
	"cmp"
	"slices"

	"edged/inference/lknr"
	"edged/inference/subspace"
)

// These settings, like those of the contrast and the weights, were chosen with the probes of all but the first fold.
const (
	eigenfaces, poseFisherRidge = 200, 0.5
	dimsPerPatchPixel           = 6
)

// regression is LKNR or one of its special cases. Patch and step are in the paper's pixels.
type regression struct {
	kind        lknr.Kind
	patch, step int
	// corrects means that it predicts what to add to the posed face, not the frontal face itself. Detail that no
	// training person has then passes through.
	corrects bool
	// centres, unless 0, bounds the training faces that the bank holds, as in the product's banks.
	centres int
	// dims, unless 0, bounds the length to which PCA reduces a patch.
	dims int
}

func (r regression) settings(side int) lknr.Settings {
	s := lknr.Settings{
		Grid:   lknr.Grid{Side: side, Channels: 3, Patch: r.patch * side / paperSide, Step: r.step * side / paperSide},
		Kernel: lknr.Kernel{Kind: r.kind},
		Lambda: 1,
	}
	s.Dims = min(dimsPerPatchPixel*s.Grid.Patch, cmp.Or(r.dims, eigenfaces))
	switch r.kind {
	case lknr.Gaussian:
		s.Kernel.Parameter, s.Lambda = 4, 0.1
	case lknr.Polynomial:
		s.Kernel.Parameter = 0.8
	case lknr.Linear:
	}
	return s
}

// frontalise turns posed faces to the front.
type frontalise func(posed subspace.Samples) subspace.Samples

func (r regression) fit(posed, frontal subspace.Samples) (frontalise, error) {
	if r.corrects {
		frontal = frontal.Minus(posed)
	}
	fit := lknr.Fit
	if r.centres > 0 {
		fit = func(posed, frontal subspace.Samples, s lknr.Settings) (*lknr.Bank, error) {
			s.Lambda = 0.3 // FitToCentres counts it in mean variances.
			return lknr.FitToCentres(posed, frontal, someOf(posed, r.centres), s)
		}
	}
	bank, err := fit(posed, frontal, r.settings(sideOf(posed)))
	if err != nil {
		return nil, err
	}
	return applying(bank, r.corrects)
}

func applying(bank *lknr.Bank, corrects bool) (frontalise, error) {
	f, err := lknr.NewFrontaliser(bank.Grid, bank.Kernel, bank.Tables())
	return func(posed subspace.Samples) (frontal subspace.Samples) {
		for i := range posed.Len() {
			frontal.Append(f.Draw(f.Code(posed.Row(i))))
		}
		if corrects {
			for i, v := range posed.Values {
				frontal.Values[i] += v
			}
		}
		return frontal
	}, err
}

// recogniser gives probes and gallery photos features that are compared by their angle.
type recogniser struct {
	probes, gallery func([]*sitting) subspace.Samples
}

// poseMethod is one row. It is fitted to the views of the training people.
type poseMethod struct {
	name string
	fit  func(t *training) (recogniser, error)
}

func poseMethods() []poseMethod {
	lknrRow := func(name string, kind lknr.Kind, patch, step int) poseMethod {
		return poseMethod{name, frontalising(regression{kind: kind, patch: patch, step: step}, warpedPixels)}
	}
	return []poseMethod{
		{"No frontalisation", func(t *training) (recogniser, error) { return fisherAlone(t.frontal, alignedPixels) }},
		{"The warp alone", func(t *training) (recogniser, error) { return t.warpAlone() }},
		{"The warp alone, Fisher fitted on turned views too", func(t *training) (recogniser, error) {
			return fisherAlone(slices.Concat(t.frontal, t.turned), warpedPixels)
		}},
		lknrRow("Global linear", lknr.Linear, paperSide, paperSide),
		lknrRow("GKNR, Gaussian", lknr.Gaussian, paperSide, paperSide),
		lknrRow("LLR: LKNR, linear, 80/20", lknr.Linear, 80, 20),
		lknrRow("LKNR, polynomial, 80/20", lknr.Polynomial, 80, 20),
		lknrRow("LKNR, Gaussian, 80/20", lknr.Gaussian, 80, 20),
		lknrRow("LLR: LKNR, linear, 40/10", lknr.Linear, 40, 10),
		lknrRow("LKNR, polynomial, 40/10", lknr.Polynomial, 40, 10),
		lknrRow("LKNR, Gaussian, 40/10", lknr.Gaussian, 40, 10),
		{"LKNR, Gaussian, 40/20, without the warp", frontalising(regression{kind: lknr.Gaussian, patch: 40, step: 20}, alignedPixels)},
		{"LKNR, Gaussian, 64/32, on the product's 20 px faces", frontalising(regression{kind: lknr.Gaussian, patch: 64, step: 32}, productPixels)},
		{"Our best LKNR", bestLKNR},
	}
}

func bestRegression() regression {
	return regression{kind: lknr.Gaussian, patch: 40, step: 20, corrects: true}
}

// fitFisher is PCA and then Fisher discriminants, on weighted faces.
func fitFisher(faces subspace.Samples, people []int) (func(subspace.Samples) subspace.Samples, error) {
	faces = weighted(faces)
	pca, err := subspace.Principal(faces, eigenfaces)
	if err != nil {
		return nil, err
	}
	fisher, _, err := subspace.Fisher(pca.Apply(faces), people, eigenfaces, poseFisherRidge)
	if err != nil {
		return nil, err
	}
	features := pca.Then(fisher)
	return func(faces subspace.Samples) subspace.Samples { return features.Apply(weighted(faces)) }, nil
}

func peopleOf(views []*sitting) []int {
	people := make([]int, len(views))
	for i, v := range views {
		people[i] = v.person
	}
	return people
}

func fisherAlone(fitted []*sitting, pixels func(*sitting) []float32) (recogniser, error) {
	fisher, err := fitFisher(stack(fitted, pixels), peopleOf(fitted))
	features := func(views []*sitting) subspace.Samples { return fisher(stack(views, pixels)) }
	return recogniser{features, features}, err
}

func (t *training) warpAlone() (recogniser, error) { return fisherAlone(t.frontal, warpedPixels) }

// frontalising is the paper's pipeline: a virtual frontal view, then a Fisher space fitted on frontal photos.
func frontalising(r regression, pixels func(*sitting) []float32) func(*training) (recogniser, error) {
	return func(t *training) (recogniser, error) {
		turn, err := t.fitBank(r, t.turned, pixels)
		if err != nil {
			return recogniser{}, err
		}
		fisher, err := fitFisher(stack(t.frontal, pixels), peopleOf(t.frontal))
		return recogniser{
			probes:  func(views []*sitting) subspace.Samples { return fisher(partWay(turn, views, pixels)) },
			gallery: func(views []*sitting) subspace.Samples { return fisher(stack(views, pixels)) },
		}, err
	}
}

func (t *training) fitBank(r regression, posed []*sitting, pixels func(*sitting) []float32) (frontalise, error) {
	return r.fit(stack(posed, pixels), stack(t.fronts(posed), pixels))
}

// partWay stands in for banks at 15° and 30°, of which London has no photos: it applies that share of the 45° bank's change.
func partWay(turn frontalise, views []*sitting, pixels func(*sitting) []float32) subspace.Samples {
	posed := stack(views, pixels)
	turned := turn(posed)
	for i, v := range posed.Values {
		share := float32(views[i/posed.Dim].angle) / threeQuarter
		turned.Values[i] = v + share*(turned.Values[i]-v)
	}
	return turned
}

// unseen frontalises each training view with a bank that lacks its person, so that what is fitted to the results
// meets the errors that a stranger's will have.
func (t *training) unseen(r regression, posed []*sitting) (subspace.Samples, error) {
	virtual := subspace.NewSamples(len(posed), len(posed[0].warped))
	for part := range folds {
		inPart := func(v *sitting) bool { return v.person/folds%folds == part }
		if !slices.ContainsFunc(posed, inPart) {
			continue
		}
		turn, err := t.fitBank(r, slices.DeleteFunc(slices.Clone(posed), inPart), warpedPixels)
		if err != nil {
			return virtual, err
		}
		for i, v := range posed {
			if inPart(v) {
				copy(virtual.Row(i), turn(stack([]*sitting{v}, warpedPixels)).Values)
			}
		}
	}
	return virtual, nil
}

// fisherWith fits the Fisher space to the frontal photos and to virtual frontal views of the posed ones.
func (t *training) fisherWith(virtual subspace.Samples, posed []*sitting) (func(subspace.Samples) subspace.Samples, error) {
	faces := stack(t.frontal, warpedPixels)
	faces.Values = append(faces.Values, virtual.Values...)
	return fitFisher(faces, peopleOf(slices.Concat(t.frontal, posed)))
}

// bestLKNR predicts a correction, and shows the Fisher space what virtual views look like.
func bestLKNR(t *training) (recogniser, error) {
	turn, err := t.fitBank(bestRegression(), t.turned, warpedPixels)
	if err != nil {
		return recogniser{}, err
	}
	virtual, err := t.unseen(bestRegression(), t.turned)
	if err != nil {
		return recogniser{}, err
	}
	fisher, err := t.fisherWith(virtual, t.turned)
	return recogniser{
		probes:  func(views []*sitting) subspace.Samples { return fisher(partWay(turn, views, warpedPixels)) },
		gallery: func(views []*sitting) subspace.Samples { return fisher(stack(views, warpedPixels)) },
	}, err
}
