package train

import (
	"context"
	"math/rand/v2"

	"edged/inference/nn"
	"edged/inference/subspace"
	"edged/internal/kernel"
	"edged/train/backprop"
)

const (
	// A step's lessons are in fixed shares, so that their sum does not depend on the number of cores.
	shares, lessonsInShare = 8, 4
	surveyLessons          = 128
	topRate                = 0.008
	// The feature map gives a hundred times the numbers to learn from that the identity does. In a turned face, it
	// holds the pose that the identity should lose.
	mapWeight, turnedMapWeight = 1, 0.5
	// On other people, weights part of the way to the tuned ones do best. Equal shares take the memory of one.
	turnedTuning, farTuning = 0.7, 0.7
)

// tuner teaches the embedder to give, for a far or turned face, what it gives for a close and frontal one.
type tuner struct {
	*teacher
	mapLayer, lastLayer int
	mapVariance         float32
}

// tune returns the change to the embedder's weights, after so many lessons for each photo.
func tune(ctx context.Context, o Options, c *corpus) (nn.Tuning, error) {
	layers, mapLayer, err := c.fittings.Wiring.Layers(c.graphs.Embedder.Graph)
	if err != nil {
		return nil, err
	}
	network, err := backprop.New(layers, c.fittings.Wiring.Side)
	if err != nil {
		return nil, err
	}
	t := tuner{mapLayer: mapLayer, lastLayer: len(layers) - 1}
	if t.teacher, err = newTeacher(c); err != nil {
		return nil, err
	}
	t.mapVariance = mapVariance(t.straight)

	steps := 1 + o.Lessons*(len(t.frontal)+len(t.turned))/(shares*lessonsInShare)
	random := func(step, share int) *rand.Rand { return rand.New(rand.NewPCG(^o.Seed, uint64(step*shares+share))) }
	optimiser, err := network.NewOptimiser(func(p *backprop.Pass) error { return t.teach(p, surveyLessons, random(steps, 0)) })
	if err != nil {
		return nil, err
	}
	passes := make([]*backprop.Pass, shares)
	for i := range passes {
		passes[i] = network.NewPass()
	}
	report := o.Progress("Tuning the embedder")
	for step := range steps {
		if err := onAllCores(ctx, shares, func(i int) error { return t.teach(passes[i], lessonsInShare, random(step, i)) }); err != nil {
			return nil, err
		}
		optimiser.Step(passes, topRate*min(float32(step+1)/8, 1, 1.3*(1-float32(step)/float32(steps))))
		report(step+1, steps)
	}
	return network.Tuning(), nil
}

func mapVariance(portraits []*portrait) float32 {
	var maps subspace.Samples
	for i := 0; i < len(portraits); i += 1 + len(portraits)/256 {
		maps.Append(portraits[i].Published[0].Map.floats())
	}
	mean := maps.Centre()
	return float32(meanSquaredLength(maps)) - kernel.Dot(mean, mean)
}

// teach adds the gradients of some lessons to a pass. The loss is one less the cosine between the identities, plus
// the squared error of the feature map.
func (t *tuner) teach(p *backprop.Pass, lessons int, random *rand.Rand) error {
	for range lessons {
		l, err := t.draw(random)
		if err != nil {
			return err
		}
		if l == nil {
			continue
		}
		p.Forward(l.input.Pix, t.wiring.Side)
		miss, weight := p.Output(t.mapLayer), mapWeight/t.mapVariance
		if l.turned {
			weight = turnedMapWeight / t.mapVariance
		}
		for k, want := range l.featureMap {
			miss[k] = weight * (miss[k] - want)
		}
		p.Backward(map[int][]float32{t.lastLayer: byEmbedding(p.Output(t.lastLayer), l.identity), t.mapLayer: miss})
	}
	return nil
}

// byEmbedding is the gradient of one less the cosine with a target of length one.
func byEmbedding(embedding, target []float32) []float32 {
	length := subspace.Normalise(embedding)
	along := kernel.Dot(embedding, target)
	for k, v := range target {
		embedding[k] = (along*embedding[k] - v) / length
	}
	return embedding
}
