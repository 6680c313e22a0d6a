package train

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"edged/inference/subspace"
	"edged/internal/kernel"
)

// A few studio sitters have most of the turned photos, and would otherwise set the mean and the metric.
const turnedPerPerson = 14

// fitNetworkSide fits a view's mean, its metric and its CCA-RBF. within is how one person's close photos vary.
func (s *space) fitNetworkSide(plan *viewPlan, training []*sample, within *mat.Dense, random *rand.Rand) error {
	var samples []*sample
	for _, own := range groupBy(where(training, func(x *sample) bool { return plan.teaches(x) && s.frontal[x.person] > 0 }), personOf) {
		if plan.Turned {
			own = some(own, turnedPerPerson, random)
		}
		samples = append(samples, own...)
	}
	if len(samples) < 2 {
		return subspace.ErrDegenerate
	}
	embeddings := gather(samples, embeddingOf)
	plan.Plain = subspace.Shift(embeddings.Centre())
	metric, err := fitMetric(embeddings, gather(samples, s.targetOf), within, plan.ridge)
	if err != nil {
		return err
	}
	for k := range plan.Variants {
		plan.Variants[k].Metric = metric
	}
	if plan.Blend > 0 {
		return s.fitCCARBF(plan, samples, random)
	}
	return nil
}

// fitMetric returns the table that whitens the difference between a person's embedding and their enrolment photo's
// (within-class covariance normalisation). An embedding is taken for a faded copy of its target, plus noise.
func fitMetric(embeddings, targets subspace.Samples, within *mat.Dense, ridge float64) (subspace.Samples, error) {
	gain := kernel.Dot(targets.Values, embeddings.Values) / kernel.Dot(targets.Values, targets.Values)
	for i, v := range targets.Values {
		embeddings.Values[i] -= gain * v
	}
	var difference mat.Dense
	difference.Scale(float64(2*gain*gain), within)
	difference.Add(&difference, subspace.Covariance(embeddings, embeddings))
	whitening, err := subspace.Whitening(&difference, ridge)
	if err != nil {
		return subspace.Samples{}, err
	}
	return subspace.Centred(whitening, make([]float64, embeddings.Dim)).Table(), nil
}

// withinPerson returns the covariance of close, frontal photos around their person's mean.
func (s *space) withinPerson(training []*sample) (*mat.Dense, error) {
	repeated := where(training, func(x *sample) bool { return x.Kind == closeUp && x.Turn < frontalTurn && s.frontal[x.person] > 1 })
	if len(repeated) == 0 {
		return nil, subspace.ErrDegenerate
	}
	photos := gather(repeated, func(x *sample) []float32 { return s.ofPhoto[[2]int{x.person, x.Photo}] })
	deviations := photos.Minus(gather(repeated, func(x *sample) []float32 { return s.ofPerson[x.person] }))
	return subspace.Covariance(deviations, deviations), nil
}
