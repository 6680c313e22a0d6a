package train

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"edged/inference"
	"edged/inference/face"
	"edged/inference/lknr"
	"edged/inference/subspace"
)

const (
	bankCentres = 200
	patchDims   = 56
	bankLambda  = 0.003
	fisherDims  = 64
	fisherRidge = 0.03
	// Fisher's weaker directions count for a little less: each is weighted by this power of its ratio.
	fisherEmphasis = 0.2
)

// pose is a fitted bank, with the code that the device runs it through.
type pose struct {
	bank        *lknr.Bank
	frontaliser *lknr.Frontaliser
	from, to    float32
}

func frontalPatch(x *sample) []float32 { return x.patch }

// fitBanks fits LKNR from each turned face to the mean of its person's frontal photos. All people teach the
// weights, but only the faces of free ones become centres.
func fitBanks(c *corpus, banks []inference.BankWeights, training []*sample, random *rand.Rand) ([]pose, error) {
	fronts := map[int][]float32{}
	for person, own := range groupBy(where(training, func(x *sample) bool { return x.Kind == closeUp && x.Turn < frontalTurn }), personOf) {
		fronts[person] = symmetric(gather(own, frontalPatch).Centre())
	}
	poses := make([]pose, len(banks))
	for i := range banks {
		b, p := &banks[i], &poses[i]
		if p.from, p.to = b.From, 180; i+1 < len(banks) {
			p.to = banks[i+1].From
		}
		pairs := where(training, func(x *sample) bool {
			return x.Turn >= p.from-turnOverlap && x.Turn < p.to+turnOverlap && x.Kind != spoilt && fronts[x.person] != nil
		})
		centres := some(where(pairs, func(x *sample) bool { return c.people[x.person].free }), bankCentres, random)
		if len(centres) < 2 {
			return nil, errors.New("LKNR needs three-quarter views and profiles, with a frontal photo of each person, in a folder given as --free")
		}
		var err error
		settings := lknr.Settings{Grid: b.Grid, Kernel: b.Kernel, Lambda: bankLambda, Dims: patchDims}
		frontal := gather(pairs, func(x *sample) []float32 { return fronts[x.person] })
		if p.bank, err = lknr.FitToCentres(gather(pairs, turnedPatch), frontal, gather(centres, turnedPatch), settings); err != nil {
			return nil, err
		}
		b.Patches = p.bank.Tables()
		if p.frontaliser, err = lknr.NewFrontaliser(b.Grid, b.Kernel, b.Patches); err != nil {
			return nil, err
		}
	}
	return poses, nil
}

func turnedPatch(x *sample) []float32 { return inference.NewPatch(x.flat(), true).Values }

func symmetric(patch []float32) []float32 {
	for row := range slices.Chunk(patch, inference.PatchSide) {
		for x := range inference.PatchSide / 2 {
			mean := (row[x] + row[len(row)-1-x]) / 2
			row[x], row[len(row)-1-x] = mean, mean
		}
	}
	return patch
}

// faceHalf returns the map that averages a patch's left and right, which cancels side light, and that leaves out the
// corners, so that nobody is recognised by the wall behind them.
func faceHalf() subspace.Linear {
	const side = inference.PatchSide
	var rows subspace.Samples
	for i := range 3 * side * side {
		x, y := i%side, i/side%side
		if x < side/2 && math.Hypot((float64(x)+0.5)/side-0.5, 0.75*((float64(y)+0.5)/side-0.48)) < 0.46 {
			row := make([]float32, 3*side*side)
			row[i], row[i+side-1-2*x] = 0.5, 0.5
			rows.Append(row)
		}
	}
	return subspace.Linear{W: rows.Dense(), B: mat.NewVecDense(rows.Len(), nil)}
}

// fitPixelSide fits a view's Fisher features. Only people with several photos teach it, since what it must learn to
// ignore is how light and expression differ between days. In a turned view it also sees LKNR's pictures.
func (s *space) fitPixelSide(plan *viewPlan, training []*sample, poses []pose) error {
	repeated := where(training, func(x *sample) bool { return s.frontal[x.person] > 1 && x.Kind != spoilt && plan.spans(x) })
	frontal := where(repeated, func(x *sample) bool { return x.Turn < face.TurnedFrom })
	if len(frontal) < 2 {
		return subspace.ErrDegenerate
	}
	half := faceHalf()
	patches := gather(frontal, frontalPatch)
	means := [][]float64{patches.Mean()}
	halves, people := subspace.Centred(half.W, means[0]).Apply(patches), peopleOf(frontal)
	if !plan.Turned {
		poses = nil
	}
	for _, p := range poses {
		turned := where(repeated, func(x *sample) bool { return x.Turn >= p.from && x.Turn < p.to })
		if len(turned) == 0 {
			return subspace.ErrDegenerate
		}
		drawn := gather(turned, func(x *sample) []float32 { return p.frontaliser.Draw(p.frontaliser.Code(turnedPatch(x))) })
		means = append(means, drawn.Mean())
		halves.Values = append(halves.Values, subspace.Centred(half.W, drawn.Mean()).Apply(drawn).Values...)
		people = append(people, peopleOf(turned)...)
	}

	fisher, ratios, err := subspace.Fisher(halves, people, fisherDims, fisherRidge)
	if err != nil {
		return err
	}
	features := fisher.Apply(halves)
	spread := subspace.Covariance(features, features)
	for k, ratio := range ratios {
		ratios[k] = math.Pow(ratio, fisherEmphasis) / math.Sqrt(spread.At(k, k))
	}
	w := half.Then(fisher.Weighted(ratios)).W
	// Few people give few directions, and all views must have the same number.
	w = mat.DenseCopyOf(w.Grow(fisherDims-len(ratios), 0))
	plan.Fisher = subspace.Centred(w, means[0]).Table()
	for i, p := range poses {
		plan.Folded = append(plan.Folded, p.bank.Fold(subspace.Centred(w, means[1+i])).Table())
	}
	return nil
}
