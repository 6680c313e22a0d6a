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
	mapDims = 1024 // of the feature map's principal subspace
	// The embedding's length in the reduced features, against 1 for the map. It sets their shares of CCA's ridge.
	embeddingGain = 1.5
)

// space is what all folds share. None of it is fitted to who is who.
type space struct {
	*identities
	identity subspace.Linear
	reduce   subspace.Linear                       // Features.Network to a sample's reduced vector, which starts with the scaled embedding
	clarity  [inference.Embedders]subspace.Samples // Features.Network to the log of its detail
}

// fitSpace fits the shared maps and fills in each sample's reduced vector and detail.
func fitSpace(ctx context.Context, o Options, c *corpus) (*space, error) {
	n, mapLength := c.fittings.Wiring.EmbeddingLength, c.fittings.Wiring.MapLength
	s := &space{identities: c.identities, identity: subspace.Centred(mat.DenseCopyOf(mat.NewDiagDense(n, slices.Repeat([]float64{1}, n))), make([]float64, n))}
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
		if err := s.fitClarity(c, e); err != nil {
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

// fitClarity fits how much detail one embedder's features show, and notes that in its samples.
func (s *space) fitClarity(c *corpus, e inference.Embedder) error {
	own := where(c.samples, func(x *sample) bool { return x.Embedder == e })
	seen := where(own, func(x *sample) bool { return x.Kind != rehearsed })
	clarity, err := subspace.Regress(gather(seen, reducedOf), gather(seen, func(x *sample) []float32 {
		return []float32{float32(math.Log(float64(min(x.Detail, inference.FullDetail))))}
	}), 0.05)
	if err != nil {
		return err
	}
	s.clarity[e] = s.reduce.Then(clarity).Table()
	for i, v := range clarity.Apply(gather(own, reducedOf)).Values {
		own[i].seenDetail = inference.Detail(own[i].Size, v)
	}
	return nil
}
