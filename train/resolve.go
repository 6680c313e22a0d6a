package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"edged/inference"
	"edged/inference/ccarbf"
	"edged/inference/subspace"
	"edged/internal/kernel"
)

const (
	ccaRidge   = 0.27
	rbfCentres = 192
	// No centre that reaches a pack is a mean over fewer people than this.
	leastInCentre = 5
	innerFolds    = 3
	// A few studio sitters have most of the turned photos, and would otherwise set the mean and the metric.
	turnedPerPerson = 14
)

// resolver fits the network's side of one view.
type resolver struct {
	*space
	plan    *viewPlan
	samples []*sample
	targets subspace.Samples
	random  *rand.Rand
}

// fitNetworkSide fits a view's plain map, its CCA-RBF, and a metric for each. within is how one person's close photos vary.
func (s *space) fitNetworkSide(plan *viewPlan, training []*sample, within *mat.Dense, random *rand.Rand) error {
	r := resolver{space: s, plan: plan, random: random}
	for _, own := range groupBy(where(training, func(x *sample) bool { return plan.teaches(x) && s.frontal[x.person] > 0 }), personOf) {
		if plan.Turned {
			own = some(own, turnedPerPerson, random)
		}
		r.samples = append(r.samples, own...)
	}
	if len(r.samples) < 2 {
		return subspace.ErrDegenerate
	}
	r.targets = gather(r.samples, func(x *sample) []float32 { return s.target(x.person, x.Photo, plan.Turned) })

	embeddings := gather(r.samples, embeddingOf)
	plain := subspace.Centred(s.identity.W, embeddings.Mean())
	plan.Plain = plain.Table()
	plainMetric, err := r.metric(plain.Apply(embeddings), within, false)
	if err != nil {
		return err
	}
	resolvedMetric := plainMetric
	if plan.resolved {
		estimates, err := r.fitCCARBF()
		if err != nil {
			return err
		}
		if resolvedMetric, err = r.metric(estimates, within, true); err != nil {
			return err
		}
	}
	for _, o := range allOptions() {
		if plan.Variants[o.Variant()].Metric = resolvedMetric; o.WithoutCCARBF {
			plan.Variants[o.Variant()].Metric = plainMetric
		}
	}
	return nil
}

// fitCCARBF fits both steps and returns each sample's estimate. CCA does better on the people whom it was fitted to
// than it will on others, so the RBF learns from, and the result is made of, estimates for people left out of CCA.
func (r *resolver) fitCCARBF() (subspace.Samples, error) {
	low := gather(r.samples, reducedOf)
	estimates := subspace.NewSamples(low.Len(), r.targets.Dim)
	for fold := range innerFolds {
		fitted, left := r.split(fold)
		cca, err := fitCCA(low.Pick(fitted), r.targets.Pick(fitted))
		if err != nil {
			return estimates, err
		}
		unseen := cca.Apply(low.Pick(left))
		for i, row := range left {
			copy(estimates.Row(row), unseen.Row(i))
		}
	}
	cca, err := fitCCA(low, r.targets)
	if err != nil {
		return estimates, err
	}
	r.plan.CCA = r.reduce.Then(cca).Table()

	rbf, err := r.fitRBF(estimates)
	if err != nil {
		return estimates, err
	}
	r.plan.Centres, r.plan.RBF = rbf.Centres, rbf.W.Table()
	for i, v := range rbf.Apply(estimates).Values {
		estimates.Values[i] += v
	}
	return estimates, nil
}

// split parts the rows by person.
func (r *resolver) split(fold int) (fitted, left []int) {
	for row, x := range r.samples {
		if x.person/folds%innerFolds == fold {
			left = append(left, row)
		} else {
			fitted = append(fitted, row)
		}
	}
	return fitted, left
}

func fitCCA(low, high subspace.Samples) (subspace.Linear, error) {
	coherent, err := ccarbf.CCA(low, high, high.Dim, ccaRidge, 1e-3)
	if err != nil {
		return subspace.Linear{}, err
	}
	return coherent.Estimate()
}

// fitRBF fits what the estimates miss, with the τ that does best on people left out.
func (r *resolver) fitRBF(estimates subspace.Samples) (ccarbf.RBF, error) {
	centres := subspace.KMeans(estimates, peopleOf(r.samples), rbfCentres, leastInCentre, r.random)
	missing := r.targets.Minus(estimates)
	fitted, left := r.split(0)
	bestTau, bestError := 0.0, math.Inf(1)
	for _, tau := range []float64{0.1, 1, 10, 100, 1000} {
		rbf, err := ccarbf.Approximate(estimates.Pick(fitted), missing.Pick(fitted), centres, tau)
		if err != nil {
			return rbf, err
		}
		if e := meanSquaredLength(rbf.Apply(estimates.Pick(left)).Minus(missing.Pick(left))); e < bestError {
			bestTau, bestError = tau, e
		}
	}
	return ccarbf.Approximate(estimates, missing, centres, bestTau)
}

// metric returns the table that whitens the difference between a person's estimate and their enrolment photo.
// A least-squares estimate errs by what it could not see; any other is a faded copy of the truth, plus noise.
func (r *resolver) metric(estimates subspace.Samples, within *mat.Dense, leastSquares bool) (subspace.Samples, error) {
	// What was fitted to these samples errs less on them than it will on others, so its errors are trusted less.
	gain, ridge := 1.0, 0.5
	if !leastSquares {
		if gain = bestGain(r.targets, estimates); !r.plan.Turned {
			ridge = 0.02
		}
	}
	errors := subspace.Samples{Dim: estimates.Dim, Values: slices.Clone(estimates.Values)}
	for i, v := range r.targets.Values {
		errors.Values[i] -= float32(gain) * v
	}
	var difference mat.Dense
	difference.Scale(2*gain*gain, within)
	difference.Add(&difference, subspace.Covariance(errors, errors))
	whitening, err := subspace.Whitening(&difference, ridge)
	if err != nil {
		return subspace.Samples{}, err
	}
	return subspace.Centred(whitening, make([]float64, estimates.Dim)).Table(), nil
}

// bestGain returns the factor that takes from nearest to to.
func bestGain(from, to subspace.Samples) float64 {
	return float64(kernel.Dot(from.Values, to.Values) / kernel.Dot(from.Values, from.Values))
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

func allOptions() [inference.Variants]inference.Options {
	return [...]inference.Options{{}, {WithoutLKNR: true}, {WithoutCCARBF: true}, {WithoutLKNR: true, WithoutCCARBF: true}}
}
