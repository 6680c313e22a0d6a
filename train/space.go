package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"edged/inference"
	"edged/inference/subspace"
)

const (
	mapDims = 512 // of the feature map's principal subspace
	// The embedding's length in the reduced features, against 1 for the map. It sets their shares of a ridge.
	embeddingGain = 1.5
)

// space is what all folds share. None of it is fitted to who is who.
type space struct {
	*identities
	identity subspace.Samples                      // takes the mean from a close face's embedding
	reduce   subspace.Linear                       // the embedding and the map to a sample's reduced vector, which starts with the scaled embedding
	clarity  [inference.Embedders]subspace.Samples // the same to the face's quality
}

// fitSpace fits the shared maps and fills in each sample's reduced vector and detail.
func fitSpace(ctx context.Context, o Options, c *corpus) (*space, error) {
	n, mapLength := c.fittings.Wiring.EmbeddingLength, c.fittings.Wiring.MapLength
	near := where(c.samples, func(x *sample) bool { return x.Kind == closeUp && x.Embedder == inference.Published })
	s := &space{identities: c.identities, identity: subspace.Shift(gather(near, embeddingOf).Centre())}
	table, err := cached(o.Cache, append([]byte("map"), c.key...), func() (subspace.Samples, error) { return principalOfMap(o, c) })
	if err != nil {
		return nil, err
	}
	w, b := mat.NewDense(n+table.Len(), n+mapLength, nil), mat.NewVecDense(n+table.Len(), nil)
	for i := range n {
		w.Set(i, i, embeddingGain)
	}
	for i := range table.Len() {
		for k, v := range table.Row(i)[:mapLength] {
			w.Set(n+i, n+k, float64(v))
		}
		b.SetVec(n+i, float64(table.Row(i)[mapLength]))
	}
	s.reduce = subspace.Linear{W: w, B: b}

	batches, report := slices.Collect(slices.Chunk(c.samples, 8192)), o.Progress("Reducing features")
	for n, batch := range batches {
		reduced := s.reduce.Apply(gather(batch, func(x *sample) []float32 { return slices.Concat(x.Outputs.Embedding.floats(), x.Outputs.Map.floats()) }))
		for i, x := range batch {
			x.reduced = reduced.Row(i)
		}
		if report(n+1, len(batches)); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	for e := range inference.Embedders {
		if err := s.fitClarity(c, e, rand.New(rand.NewPCG(o.Seed, 0))); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// principalOfMap returns the table of the map onto the feature map's principal subspace, scaled to a total variance of 1.
func principalOfMap(o Options, c *corpus) (subspace.Samples, error) {
	const enough = 16_000
	report := o.Progress("Finding principal components")
	report(0, 1)
	defer report(1, 1)
	maps := gather(some(c.samples, enough, rand.New(rand.NewPCG(o.Seed, 0))), func(x *sample) []float32 {
		return x.Outputs.Map.floats()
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

// fitClarity fits how much detail one embedder's features show and whether the face is covered, and notes the detail in its samples.
func (s *space) fitClarity(c *corpus, e inference.Embedder, random *rand.Rand) error {
	const ridge = 0.05
	own := where(c.samples, func(x *sample) bool { return x.Embedder == e })
	seen := where(own, func(x *sample) bool { return x.Kind != rehearsed })
	detail, err := subspace.Regress(gather(seen, reducedOf), gather(seen, func(x *sample) []float32 {
		return []float32{float32(math.Log(float64(min(x.Detail, inference.FullDetail))))}
	}), ridge)
	if err != nil {
		return err
	}
	for i, v := range detail.Apply(gather(own, reducedOf)).Values {
		own[i].seenDetail = inference.Detail(own[i].Size, v)
	}
	// Covered faces are few, and least squares would shrink their answers towards the bare ones'.
	covered := where(seen, func(x *sample) bool { return x.Cover != Bare })
	balanced := slices.Concat(covered, some(where(seen, func(x *sample) bool { return x.Cover == Bare }), 3*len(covered)+LeastPeople, random))
	cover, err := subspace.Regress(gather(balanced, reducedOf), gather(balanced, func(x *sample) []float32 {
		return []float32{float32(x.Cover & Mask), float32(x.Cover & Shades / Shades)}
	}), 4*ridge)
	if err != nil {
		return err
	}
	s.clarity[e] = s.reduce.Then(detail).Table()
	s.clarity[e].Values = append(s.clarity[e].Values, s.reduce.Then(cover).Table().Values...)
	return nil
}
