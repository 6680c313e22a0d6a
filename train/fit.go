package train

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"

	"edged/inference"
	"edged/inference/subspace"
)

const (
	// It takes a masked stranger from a masked photo's name to far below the threshold.
	coveredPenalty = 0.15
	cohortSize     = 288
	cohortSamples  = 30_000 // of all views together
)

// fit fits everything but the calibration to the given samples.
func (s *space) fit(ctx context.Context, o Options, c *corpus, training []*sample, label string) (*inference.Weights, error) {
	random := func(job int) *rand.Rand { return rand.New(rand.NewPCG(o.Seed, uint64(1+job))) }
	w := &inference.Weights{
		Fittings: c.fittings,
		Identity: s.identity, Clarity: s.clarity, Banks: bankPlans(), CoveredPenalty: coveredPenalty,
	}
	poses, err := fitBanks(c, w.Banks, training, random(0))
	if err != nil {
		return nil, err
	}
	within, err := s.withinPerson(training)
	if err != nil {
		return nil, fmt.Errorf("training needs people with two or more frontal photos: %w", err)
	}
	plans := viewPlans()
	err = o.forEach(ctx, label, len(plans), func(i int) error {
		err := s.fitNetworkSide(&plans[i], training, within, random(i))
		if err == nil && plans[i].Pixels > 0 {
			err = s.fitPixelSide(&plans[i], training, poses)
		}
		if err != nil {
			return fmt.Errorf("fitting the view %q: %w", plans[i].Name, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, plan := range plans {
		// The cohorts and the calibration are made with the describer, which needs one of each to start.
		for k := range plan.Variants {
			plan.Variants[k].Cohort = subspace.NewSamples(1, w.Identity.Len()+fisherDims)
			plan.Variants[k].Calibration = inference.Calibration{Raw: []float32{0, 1}, Score: []float32{0, 1}}
		}
		w.Views = append(w.Views, plan.ViewWeights)
	}
	describers, err := describersOf(w)
	if err != nil {
		return nil, err
	}
	people := groupBy(training, personOf)
	typical := some(where(training, func(x *sample) bool { return x.Kind != rehearsed }), cohortSamples, random(0))
	return w, o.forEach(ctx, label+", cohorts", len(describers), func(variant int) error {
		fitCohorts(w, variant, describers[variant], typical, people, random)
		return nil
	})
}

// describersOf loads the weights as a device would, once for each choice of methods.
func describersOf(w *inference.Weights) (describers []inference.Describer, err error) {
	trained, err := w.Trained(1)
	if err != nil {
		return nil, err
	}
	for _, o := range allOptions() {
		d, err := inference.NewDescriber(trained, o)
		if err != nil {
			return nil, err
		}
		describers = append(describers, d)
	}
	return describers, nil
}

// fitCohorts clusters typical probes together with everybody's templates, since both sides of a score consult them.
func fitCohorts(w *inference.Weights, variant int, d inference.Describer, typical []*sample, everybody iter.Seq2[int, []*sample], random func(job int) *rand.Rand) {
	vectors, people := make([]subspace.Samples, d.Views()), make([][]int, d.Views())
	for _, x := range typical {
		look, ok := x.look(d)
		if !ok {
			continue
		}
		var e inference.Evidence
		e.Add(look)
		part := d.Conclude(&e).Parts[0]
		vectors[part.View].Append(part.Vector[:d.Width()-2])
		people[part.View] = append(people[part.View], x.person)
	}
	for person, own := range everybody {
		template, _ := enrol(d, own)
		for v := range len(template) / d.Width() {
			vectors[v].Append(template[v*d.Width():][:d.Width()-2])
			people[v] = append(people[v], person)
		}
	}
	for v := range vectors {
		if len(people[v]) == 0 {
			continue
		}
		// Variants that do not differ in this view get equal cohorts, which a pack stores once.
		cohort := subspace.KMeans(vectors[v], people[v], cohortSize, leastInCentre, random(v))
		for i := range cohort.Len() {
			subspace.Normalise(cohort.Row(i))
		}
		if cohort.Len() > 0 {
			w.Views[v].Variants[variant].Cohort = cohort
		}
	}
}

func allOptions() [inference.Variants]inference.Options {
	return [...]inference.Options{{}, {WithoutLKNR: true}, {WithoutCCARBF: true}, {WithoutLKNR: true, WithoutCCARBF: true}}
}
