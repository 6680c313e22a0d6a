package train

import (
	"context"
	"math/rand/v2"

	"edged/inference"
	"edged/inference/face"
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
	// On other people, weights part of the way to the tuned ones do best. Turned photos are few, and learnt by heart.
	turnedTuning, farTuning = 0.65, 0.95
)

// tuner teaches the embedder to give, for a far or turned face, what it gives for a close and frontal one.
type tuner struct {
	*teacher
	mapLayer, lastLayer int
	mapVariance         float32
	toEmbedding         *kernel.Matrix // takes a gradient back through toIdentity
}

// tune returns the change to the embedder's weights, after so many lessons for each photo.
func tune(ctx context.Context, o Options, c *corpus, networks *inference.Networks, embedder nn.Source) (nn.Tuning, error) {
	layers, mapLayer, err := inference.EmbedderLayers(embedder)
	if err != nil {
		return nil, err
	}
	network, err := backprop.New(layers, face.AlignedSide)
	if err != nil {
		return nil, err
	}
	t, back := tuner{mapLayer: mapLayer, lastLayer: len(layers) - 1}, subspace.FromRows(c.identity.W.T())
	if t.teacher, err = newTeacher(c, networks); err != nil {
		return nil, err
	}
	t.toEmbedding, t.mapVariance = kernel.NewMatrix(back.Len(), back.Dim, back.Values), mapVariance(t.straight)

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
		maps.Append(portraits[i].featureMap(0))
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
		p.Forward(l.input.Pix, face.AlignedSide)
		miss, weight := p.Output(t.mapLayer), mapWeight/t.mapVariance
		if l.turned {
			weight = turnedMapWeight / t.mapVariance
		}
		for k, want := range l.featureMap {
			miss[k] = weight * (miss[k] - want)
		}
		p.Backward(map[int][]float32{t.lastLayer: t.byEmbedding(p.Output(t.lastLayer), l.identity), t.mapLayer: miss})
	}
	return nil
}

func (t *tuner) byEmbedding(embedding, target []float32) []float32 {
	identity, byIdentity, gradient := make([]float32, len(target)), make([]float32, len(target)), make([]float32, len(embedding))
	embeddingLength := subspace.Normalise(embedding)
	t.toIdentity.Apply(identity, embedding)
	identityLength := subspace.Normalise(identity)
	for k, v := range target {
		byIdentity[k] = -v
	}
	beforeNormalising(byIdentity, identity, identityLength)
	t.toEmbedding.Apply(gradient, byIdentity)
	beforeNormalising(gradient, embedding, embeddingLength)
	return gradient
}

// beforeNormalising turns the gradient by a vector of length one into that by the vector at the length it had.
func beforeNormalising(gradient, unit []float32, length float32) {
	along := kernel.Dot(gradient, unit)
	for k := range gradient {
		gradient[k] = (gradient[k] - along*unit[k]) / length
	}
}
