package train

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"edged/inference"
	"edged/inference/face"
	"edged/inference/nn"
	"edged/inference/pack"
)

// corpus is everything that the networks made of the photos.
type corpus struct {
	people   []person
	key      []byte // for the cache
	geometry geometry
	samples  []*sample
}

func readCorpus(ctx context.Context, o Options, sources pack.Networks) (*corpus, error) {
	people, err := listPeople(o)
	if err != nil {
		return nil, err
	}
	if len(people) < LeastPeople {
		return nil, fmt.Errorf("training needs at least %d people, and the folders hold %d", LeastPeople, len(people))
	}
	hash := sha256.New()
	for _, network := range []nn.Source{sources.Detector, sources.Mesh, sources.Embedder} {
		hash.Write(network.Weights)
	}
	for _, p := range people {
		hash.Write(p.digest[:])
	}
	key := hash.Sum(nil)
	c := &corpus{people: people, key: key}
	if c.geometry, err = cached(o.Cache, key, func() (geometry, error) { return fitGeometry(ctx, o, sources, people) }); err != nil {
		return nil, err
	}
	refiner, err := face.NewRefiner(c.geometry.Refiner)
	if err != nil {
		return nil, err
	}
	networks, err := inference.LoadNetworks(sources, refiner, c.geometry.MeanShape)
	if err != nil {
		return nil, err
	}
	samples := make([][]sample, len(people))
	err = o.forEach(ctx, "Extracting features", len(people), func(i int) (err error) {
		samples[i], err = cached(o.Cache, slices.Concat(key, people[i].digest[:]), func() ([]sample, error) { return extract(networks, &people[i]) })
		return err
	})
	for i := range samples {
		for k := range samples[i] {
			s := &samples[i][k]
			s.person, s.patch = i, inference.NewPatch(s.flat(), false).Values
			c.samples = append(c.samples, s)
		}
	}
	return c, err
}
