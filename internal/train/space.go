package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"edged/inference"
	"edged/inference/face"
	"edged/inference/subspace"
)

const (
	networkLength = inference.EmbeddingLength + inference.MapLength
	mapDims       = 1024 // of the feature map's principal subspace
	// The embedding's length in the reduced features, against 1 for the map. It sets their shares of CCA's ridge.
	embeddingGain = 0.5
)

// space is what all folds share. None of it is fitted to who is who.
type space struct {
	reduce   subspace.Linear // Features.Network to a sample's reduced vector, which starts with the scaled embedding
	clarity  subspace.Linear // Features.Network to the log of its detail
	identity subspace.Linear // the embedding to its whitened principal components

	ofPhoto  map[[2]int][]float32 // the identity of each close photo, by person and photo
	ofPerson map[int][]float32    // the mean over each person's frontal photos
	frontal  map[int]int          // how many of those there are
}

// fitSpace fits the shared maps and fills in each sample's reduced vector and detail.
func fitSpace(ctx context.Context, o Options, c *corpus) (*space, error) {
	s := &space{}
	table, err := cached(o.Cache, append([]byte("map"), c.key...), func() (subspace.Samples, error) { return principalOfMap(o, c) })
	if err != nil {
		return nil, err
	}
	w, b := mat.NewDense(inference.EmbeddingLength+table.Len(), networkLength, nil), mat.NewVecDense(inference.EmbeddingLength+table.Len(), nil)
	for i := range inference.EmbeddingLength {
		w.Set(i, i, embeddingGain)
	}
	for i := range table.Len() {
		for k, v := range table.Row(i)[:inference.MapLength] {
			w.Set(inference.EmbeddingLength+i, inference.EmbeddingLength+k, float64(v))
		}
		b.SetVec(inference.EmbeddingLength+i, float64(table.Row(i)[inference.MapLength]))
	}
	s.reduce = subspace.Linear{W: w, B: b}

	batches, report := slices.Collect(slices.Chunk(c.samples, 8192)), o.Progress("Reducing features")
	for n, batch := range batches {
		reduced := s.reduce.Apply(gather(batch, func(x *sample) []float32 { return x.network(networkLength) }))
		for i, x := range batch {
			x.reduced = reduced.Row(i)
		}
		if report(n+1, len(batches)); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if err := s.fitClarity(c); err != nil {
		return nil, err
	}
	return s, s.fitIdentity(c)
}

// principalOfMap returns the table of the map onto the feature map's principal subspace, scaled to a total variance of 1.
func principalOfMap(o Options, c *corpus) (subspace.Samples, error) {
	const enough = 16_000
	report := o.Progress("Finding principal components")
	report(0, 1)
	defer report(1, 1)
	maps := gather(some(c.samples, enough, rand.New(rand.NewPCG(o.Seed, 0))), func(x *sample) []float32 {
		return x.network(networkLength)[inference.EmbeddingLength:]
	})
	principal, err := subspace.Principal(maps, mapDims)
	if err != nil {
		return subspace.Samples{}, err
	}
	inside := principal.Apply(maps)
	table, scale := principal.Table(), float32(1/math.Sqrt(meanSquaredLength(inside)))
	for i := range table.Values {
		table.Values[i] *= scale
	}
	return table, nil
}

func (s *space) fitClarity(c *corpus) error {
	seen := where(c.samples, func(x *sample) bool { return x.Kind != rehearsed })
	clarity, err := subspace.Regress(gather(seen, reducedOf), gather(seen, func(x *sample) []float32 {
		return []float32{float32(math.Log(float64(min(x.Detail, inference.FullDetail))))}
	}), 0.05)
	if err != nil {
		return err
	}
	s.clarity = s.reduce.Then(clarity)
	for i, v := range clarity.Apply(gather(c.samples, reducedOf)).Values {
		c.samples[i].seenDetail = inference.Detail(c.samples[i].Size, v)
	}
	return nil
}

func (s *space) fitIdentity(c *corpus) error {
	near := where(c.samples, func(x *sample) bool { return x.Kind == closeUp })
	isFrontal := func(x *sample) bool { return x.Turn < face.TurnedFrom }
	embeddings := gather(where(near, isFrontal), embeddingOf)
	if embeddings.Len() < 2 {
		return subspace.ErrDegenerate
	}
	variances, axes, err := subspace.Leading(subspace.Covariance(embeddings, embeddings), inference.EmbeddingLength)
	if err != nil {
		return err
	}
	// The embedder's 192 outputs span only about 58 dimensions.
	var gains []float64
	for _, variance := range variances {
		if variance > variances[0]/500 {
			gains = append(gains, 1/math.Sqrt(variance))
		}
	}
	kept := mat.DenseCopyOf(axes.Slice(0, len(gains), 0, inference.EmbeddingLength))
	s.identity = subspace.Centred(kept, embeddings.Mean()).Weighted(gains)

	s.ofPhoto, s.ofPerson, s.frontal = map[[2]int][]float32{}, map[int][]float32{}, map[int]int{}
	for photo, pair := range groupBy(near, func(x *sample) [2]int { return [2]int{x.person, x.Photo} }) {
		s.ofPhoto[photo] = s.identity.Apply(gather(pair, embeddingOf)).Centre()
	}
	for person, own := range groupBy(where(near, isFrontal), personOf) {
		s.ofPerson[person], s.frontal[person] = s.identity.Apply(gather(own, embeddingOf)).Centre(), len(own)/2
	}
	return nil
}

// target is the identity that a sample should be taken to. A frontal photo's own close-up has half the say, since
// it shares the sample's expression and light, which CCA could not tell from identity otherwise.
func (s *space) target(x *sample, turned bool) []float32 {
	target := slices.Clone(s.ofPerson[x.person])
	if !turned {
		for i, v := range s.ofPhoto[[2]int{x.person, x.Photo}] {
			target[i] = (target[i] + v) / 2
		}
	}
	return target
}
