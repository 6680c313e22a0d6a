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
	*identities
	people   []person
	key      []byte // for the cache
	geometry geometry
	tuning   inference.Tuning
	samples  []*sample
}

func readCorpus(ctx context.Context, o Options, sources pack.Networks) (c *corpus, err error) {
	c = &corpus{}
	if c.people, err = listPeople(o); err != nil {
		return nil, err
	}
	if len(c.people) < LeastPeople {
		return nil, fmt.Errorf("training needs at least %d people, and the folders hold %d", LeastPeople, len(c.people))
	}
	hash := sha256.New()
	for _, network := range []nn.Source{sources.Detector, sources.Mesh, sources.Embedder} {
		hash.Write(network.Weights)
	}
	networks, err := c.networks(sources)
	if err != nil {
		return nil, err
	}
	if err := readPortraits(ctx, o, networks, hash.Sum(nil), c.people); err != nil {
		return nil, err
	}
	if c.identities, err = fitIdentities(c.people); err != nil {
		return nil, err
	}
	for _, p := range c.people {
		hash.Write(p.digest[:])
	}
	c.key = hash.Sum(nil)
	if c.geometry, err = cached(o.Cache, c.key, func() (geometry, error) { return fitGeometry(ctx, o, sources, c.people) }); err != nil {
		return nil, err
	}
	if networks, err = c.networks(sources); err != nil {
		return nil, err
	}
	if c.key = fmt.Appendf(c.key, "%d lessons", o.Lessons); o.Lessons > 0 {
		if c.tuning.Changes, err = cached(o.Cache, c.key, func() (nn.Tuning, error) { return tune(ctx, o, c, networks, sources.Embedder) }); err != nil {
			return nil, err
		}
	}
	c.tuning.Shares = [...]float32{inference.ForTurned: turnedTuning, inference.ForFar: farTuning}
	if networks, err = c.networks(sources); err != nil {
		return nil, err
	}
	c.samples, err = c.extractAll(ctx, o, "Extracting features", networks, c.key, func(int) bool { return true })
	return c, err
}

// networks loads the networks with as much as has been fitted so far.
func (c *corpus) networks(sources pack.Networks) (_ *inference.Networks, err error) {
	var refiner *face.Refiner
	if c.geometry.Refiner[0].Len() > 0 {
		if refiner, err = face.NewRefiner(c.geometry.Refiner); err != nil {
			return nil, err
		}
	}
	return inference.LoadNetworks(sources, c.tuning, refiner, c.geometry.MeanShape)
}

// extractAll returns the samples of the wanted people. The key must tell the networks from any others.
func (c *corpus) extractAll(ctx context.Context, o Options, label string, networks *inference.Networks, key []byte, wanted func(person int) bool) ([]*sample, error) {
	samples := make([][]*sample, len(c.people))
	err := o.forEach(ctx, label, len(c.people), func(i int) (err error) {
		if who := &c.people[i]; wanted(i) {
			samples[i], err = cached(o.Cache, slices.Concat(key, who.digest[:]), func() ([]*sample, error) { return extract(networks, who) })
		}
		for _, s := range samples[i] {
			s.person, s.patch = i, inference.NewPatch(s.flat(), false).Values
		}
		return err
	})
	return slices.Concat(samples...), err
}
