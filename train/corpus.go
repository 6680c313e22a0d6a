package train

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"edged/inference"
	"edged/inference/networks"
	"edged/inference/nn"
	"edged/inference/pack"
)

// corpus is everything that the networks made of the photos.
type corpus struct {
	*identities
	people   []person
	key      []byte // for the cache
	graphs   networks.Graphs
	fittings inference.Fittings
	samples  []*sample
}

// readCorpus finds the faces, and fits what every feature depends on.
func readCorpus(ctx context.Context, o Options, files pack.Networks) (c *corpus, err error) {
	c = &corpus{}
	if c.people, err = listPeople(o); err != nil {
		return nil, err
	}
	if len(c.people) < LeastPeople {
		return nil, fmt.Errorf("training needs at least %d people, and the folders hold %d", LeastPeople, len(c.people))
	}
	if c.graphs, err = networks.Read(files); err != nil {
		return nil, err
	}
	if c.fittings.Wiring, err = inference.WiringOf(c.graphs.Embedder); err != nil {
		return nil, err
	}
	hash := sha256.New()
	for _, file := range files {
		hash.Write(file.Content)
	}
	if err := c.readPortraits(ctx, o, hash.Sum(nil)); err != nil {
		return nil, err
	}
	c.identities = identitiesOf(c.people)
	for _, p := range c.people {
		hash.Write(p.digest[:])
	}
	c.key = hash.Sum(nil)
	g, err := cached(o.Cache, c.key, func() (geometry, error) { return fitGeometry(ctx, o, c.graphs, c.people) })
	if err != nil {
		return nil, err
	}
	c.fittings.Refiner, c.fittings.MeanShape = g.Refiner, g.MeanShape
	if c.key = fmt.Appendf(c.key, "%d lessons", o.Lessons); o.Lessons > 0 {
		c.fittings.Tuning.Changes, err = cached(o.Cache, c.key, func() (nn.Tuning, error) { return tune(ctx, o, c) })
	}
	c.fittings.Tuning.Shares = [...]float32{inference.ForTurned: turnedTuning, inference.ForFar: farTuning}
	return c, err
}

// networks loads the networks with as much as has been fitted so far.
func (c *corpus) networks() (inference.Extractor, error) {
	networks, err := inference.LoadNetworks(c.graphs, c.fittings)
	return inference.Extractor{Networks: networks}, err
}

// extractAll returns the samples of the wanted people. The key must tell the networks from any others.
func (c *corpus) extractAll(ctx context.Context, o Options, label string, networks inference.Extractor, key []byte, wanted func(person int) bool) ([]*sample, error) {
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
