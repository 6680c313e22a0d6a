package inference

import (
	"math"
	"slices"

	"edged/inference/ccarbf"
	"edged/inference/face"
	"edged/inference/subspace"
	"edged/internal/kernel"
)

// View is a range of face size and pose with matrices and thresholds of its own.
type View int

// Near is the view of close, sharp and frontal faces, and the only one that the Published embedder serves.
const Near View = 0

const (
	// A face that is like many typical faces scores high against everybody. Both sides of a score therefore lose a
	// share of their mean likeness to their nearest few in the cohort.
	nearestInCohort = 4
	commonShare     = 0.33
)

// view is ViewWeights made ready, for one choice of methods.
type view struct {
	turned, clear                  bool
	from, weight, pixels, fromAfar float32
	rehearsed                      []float32

	plain       *subspace.Projection // nil where, as in packs of format 2, the RBF corrects CCA instead
	cca         *subspace.Projection // nil without CCA-RBF
	rbf         *ccarbf.Network
	metric      *subspace.Projection
	fisher      *subspace.Projection // nil if pixels is 0
	folded      []*subspace.Projection
	cohort      *subspace.Centres
	calibration Calibration
}

func (d *Scorer) newView(w *ViewWeights, layout int, o Options, s *shapes) view {
	variant := &w.Variants[o.Variant()]
	v := view{turned: w.Turned, clear: w.Clear, from: w.From, weight: w.Weight, fromAfar: w.FromAfar, calibration: variant.Calibration}
	v.metric = s.projection(variant.Metric, d.identityLength, d.identityLength)
	resolved := !o.WithoutCCARBF && w.CCA.Len() > 0
	if resolved {
		v.cca = s.projection(w.CCA, w.Centres.Dim, min(w.CCA.Dim-1, d.wiring.EmbeddingLength+d.wiring.MapLength))
		if weights := s.projection(w.RBF, d.identityLength, w.Centres.Len()); !s.wrong {
			v.rbf = ccarbf.NewNetwork(w.Centres, weights)
		}
	}
	if resolved && layout == releasedLayout {
		s.require(w.Centres.Dim == d.identityLength)
	} else {
		v.plain = s.projection(w.Plain, d.identityLength, d.wiring.EmbeddingLength)
	}
	if !o.WithoutLKNR && w.Pixels > 0 {
		v.pixels, v.fisher = w.Pixels, s.projection(w.Fisher, d.pixelLength, 3*PatchSide*PatchSide)
		for b, table := range w.Folded {
			v.folded = append(v.folded, s.projection(table, d.pixelLength, d.banks[b].CodeLength()))
		}
	}
	if v.fromAfar > 0 || v.fisher != nil {
		v.rehearsed = w.Rehearsed
	}
	s.require(variant.Cohort.Dim == d.identityLength+d.pixelLength && variant.Cohort.Len() > 0)
	s.require(v.calibration.valid() && v.weight > 0 && len(w.Rehearsed) <= mostRehearsals)
	s.require(!slices.ContainsFunc(w.Rehearsed, func(size float32) bool { return size < face.SmallestSize }))
	if !s.wrong {
		v.cohort = subspace.NewCentres(variant.Cohort)
	}
	return v
}

// estimate sets dst to the identity that the face would show from close by and from the front.
func (v *view) estimate(dst []float32, f Features) {
	if v.plain != nil {
		v.plain.Apply(dst, f.Embedding)
	}
	if v.cca == nil {
		return
	}
	outputs, inputs := v.cca.Dims()
	coherent, answer := make([]float32, outputs), make([]float32, len(dst))
	if v.cca.Apply(coherent, f.network()[:inputs]); v.plain == nil {
		copy(dst, coherent)
	}
	v.rbf.Apply(answer, coherent)
	addScaled(dst, answer, 1)
}

// finish gives the network's and the pixels' features their shares of a vector of length one, and returns what the
// vector's scores must lose for its likeness to the cohort.
func (v *view) finish(vector []float32, identityLength int) (penalty float32) {
	subspace.Normalise(vector[:identityLength])
	pixels, share := vector[identityLength:], float32(math.Sqrt(float64(v.pixels)))
	subspace.Normalise(pixels)
	for i := range pixels {
		pixels[i] *= share
	}
	subspace.Normalise(vector)

	likeness := make([]float32, v.cohort.Len())
	v.cohort.Products(likeness, vector)
	for range nearestInCohort {
		nearest := slices.Index(likeness, slices.Max(likeness))
		if nearest < 0 {
			break // not a number
		}
		penalty += commonShare / nearestInCohort * max(likeness[nearest], 0)
		likeness[nearest] = 0
	}
	return penalty
}

func addScaled(sum, v []float32, scale float32) {
	for i, value := range v {
		sum[i] += scale * value
	}
}

// addAtLength adds a vector scaled to a length.
func addAtLength(sum, v []float32, length float32) {
	addScaled(sum, v, length/float32(math.Sqrt(float64(kernel.Dot(v, v))+1e-12)))
}
