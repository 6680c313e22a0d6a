// Package train fits the trained part of a pack from folders of photos, one folder a person.
//
// It fits the landmark refiner and tunes the embedder on far and turned faces, then films every photo through
// simulated cameras and runs the networks on the copies; all three results are cached. LKNR, Fisher and CCA-RBF are then fitted once for each fold of people, to measure
// scores on people whom they have not seen, and once more to everybody. The pack is the last fit with the folds'
// calibration.
package train

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"edged/inference"
	"edged/inference/pack"
	"edged/internal/people"
)

// Options say what to train on.
type Options struct {
	Folders []string // of which only statistics over many people reach the pack
	Free    []string // whose terms also allow LKNR to keep patches of them
	Seed    uint64
	Version int
	Lessons int    // for each photo, in tuning the embedder; 0 leaves it as published
	Cache   string // a folder for features, which take most of the time
	// Progress starts a step and returns the function that is told how far it is.
	Progress func(label string) func(done, total int)
}

func (o Options) allFolders() []string { return slices.Concat(o.Free, o.Folders) }

const (
	folds = 3
	// LeastPeople is the fewest people that can be trained on. A good pack takes thousands.
	LeastPeople = 30
)

// Train fits a pack on the networks, and reports how it and the current one, which may be nil, do on held-out people.
func Train(ctx context.Context, o Options, files pack.Networks, current *inference.Model) (_ *pack.Pack, _ []Row, err error) {
	if o.Cache, err = cacheOf(o.Cache); err != nil {
		return nil, nil, err
	}
	c, err := readCorpus(ctx, o, files)
	if err != nil {
		return nil, nil, err
	}
	networks, err := c.networks()
	if err != nil {
		return nil, nil, err
	}
	if c.samples, err = c.extractAll(ctx, o, "Extracting features", networks, c.key, func(int) bool { return true }); err != nil {
		return nil, nil, err
	}
	s, err := fitSpace(ctx, o, c)
	if err != nil {
		return nil, nil, err
	}
	packs := []results{{name: "new"}, {name: "without LKNR"}, {name: "without CCA-RBF"}, {name: "without both"}}
	for fold := range folds {
		if err := s.crossValidate(ctx, o, c, fold, packs); err != nil {
			return nil, nil, err
		}
	}
	w, err := s.fit(ctx, o, c, c.samples, "Fitting to everybody")
	if err != nil {
		return nil, nil, err
	}
	for v := range w.Views {
		for k := range inference.Variants {
			if w.Views[v].Variants[k].Calibration, err = calibrate(packs[k].attempts, inference.View(v)); err != nil {
				return nil, nil, fmt.Errorf("the view %q: %w", w.Views[v].Name, err)
			}
			w.Views[v].Variants[k].Calibration.AllowForKin(viewPlans()[v].kin)
		}
	}
	describers, err := describersOf(w)
	if err != nil {
		return nil, nil, err
	}
	w.Likeness = s.measureLikeness(describers[0], c.samples, rand.New(rand.NewPCG(o.Seed, 0)))
	for k, d := range describers {
		packs[k].describer = d
	}
	if current != nil {
		networks, d := inference.Steps(current)
		samples, err := c.extractAll(ctx, o, "Trying the pack in use", networks, []byte(current.ID()), func(person int) bool { return !taught(person) })
		if err != nil {
			return nil, nil, err
		}
		packs = append(packs, results{"current", d, s.runAttempts(c, d, samples)})
	}
	trained := &pack.Pack{Networks: files}
	if trained.Trained, err = w.Trained(o.Version); err != nil {
		return nil, nil, err
	}
	if trained.Blobs[ProvenanceBlob], err = provenanceOf(o, files, c.people); err != nil {
		return nil, nil, err
	}
	return trained, report(o, packs), seal(trained)
}

// crossValidate fits to all but one fold of the people, and adds that fold's attempts to each pack's.
func (s *space) crossValidate(ctx context.Context, o Options, c *corpus, fold int, packs []results) error {
	label := fmt.Sprintf("Fold %d of %d", fold+1, folds)
	w, err := s.fit(ctx, o, c, where(c.samples, func(x *sample) bool { return x.person%folds != fold }), label)
	if err != nil {
		return err
	}
	describers, err := describersOf(w)
	if err != nil {
		return err
	}
	heldOut := where(c.samples, func(x *sample) bool { return x.person%folds == fold })
	return o.forEach(ctx, label+", attempts", len(packs), func(k int) error {
		packs[k].attempts = append(packs[k].attempts, s.runAttempts(c, describers[k], heldOut)...)
		return nil
	})
}

// seal gives the pack a self-test that takes in a near face, a far one and a turned one.
func seal(p *pack.Pack) error {
	var photos [][]byte
	for _, shot := range []struct {
		view people.Shot
		side int
	}{{people.Front, 192}, {people.Smiling, 64}, {people.Left, 192}} {
		photo, err := people.Ada.Picture(shot.view).Fit(shot.side).JPEG(90)
		if err != nil {
			return err
		}
		photos = append(photos, photo)
	}
	return inference.Seal(p, photos...)
}
