package gallery

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"

	"edged/inference"
)

// Progress hears how far long work has come. It may be nil.
type Progress func(done, total int)

func (p Progress) tell(done, total int) {
	if p != nil {
		p(done, total)
	}
}

// Rebuild computes the templates that the model lacks, on all cores. They are
// missing after a change of model, an import or a recovery. People become
// known as it goes, and nobody is unknown until it is done. If it is
// interrupted it resumes where it was; if the disk cannot be written it keeps
// the templates in memory. Calls take turns, so that no template is computed twice.
func (g *Gallery) Rebuild(ctx context.Context, progress Progress) error {
	select {
	case g.rebuilding <- struct{}{}:
		defer func() { <-g.rebuilding }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for {
		start := g.current()
		if len(start.pending) == 0 {
			return nil
		}
		err := g.compute(ctx, start.model, start.pending, runtime.GOMAXPROCS(0), progress, func(s state, made templates) error {
			if s.model != start.model {
				return errStale
			}
			return g.adopt(s, made)
		})
		if err != nil && !errors.Is(err, errStale) && !errors.Is(err, errRecovered) {
			return err
		}
	}
}

// errStale ends work whose premise another change has overtaken, so that it starts again.
var errStale = errors.New("the gallery changed meanwhile")

// adopt stores templates of the model in use and adds them to the index.
func (g *Gallery) adopt(s state, made templates) error {
	s.unsaved = maps.Clone(s.unsaved)
	if err := s.keep(s.model, made, s.unsaved); err != nil {
		return err
	}
	s.pending = slices.DeleteFunc(slices.Clone(s.pending), func(f ownedFace) bool {
		t, found := made[f.ID]
		if len(t) > 0 {
			s.index = s.index.With(entryOf(s.people.byID[f.Person], f, t))
		}
		return found
	})
	if len(s.pending) > 0 {
		g.publish(s)
		return nil
	}
	err := g.reindex(s)
	if unusable := g.current().unusable; len(unusable) > 0 {
		g.log.Warn("the model finds no face in some people's photos; `edged doctor` says whose. Nobody is called unknown until they are enrolled again or removed", "people", len(unusable))
	}
	return err
}

// keep stores templates or, if the disk will not take them, adds them to unsaved.
func (s *state) keep(model *inference.Model, made, unsaved templates) error {
	err := s.save(change{model: model.ID(), templates: made})
	if s.store.unwritable != nil || errors.Is(err, ErrStorage) {
		maps.Copy(unsaved, made)
		return nil //nolint:nilerr // Recognition goes on from memory.
	}
	return err
}

// templateOf returns an empty template if the model finds no face in the crop.
func templateOf(model *inference.Model, stored []byte) inference.Template {
	crop, err := decodeCrop(stored)
	if err != nil {
		return nil
	}
	t, _ := model.Template(crop)
	return t
}

// compute makes the model's templates of some faces. It passes them to use in
// batches, while nothing else changes the gallery, and leaves out the faces
// that have been removed meanwhile.
func (g *Gallery) compute(ctx context.Context, model *inference.Model, faces []ownedFace, workers int, progress Progress, use func(state, templates) error) error {
	type outcome struct {
		template inference.Template
		err      error
	}
	work := func(i int) outcome {
		stored, err := g.readCrop(faces[i])
		if err != nil {
			return outcome{err: err}
		}
		return outcome{template: templateOf(model, stored)}
	}
	progress.tell(0, len(faces))
	return inBatches(ctx, len(faces), workers, work, func(first int, batch []outcome) error {
		err := g.exclusively(func(s state) error {
			made := templates{}
			for i, o := range batch {
				if f := faces[first+i]; s.people.has(f) {
					if errors.Is(o.err, ErrNotFound) { // Removed, and back again.
						return errStale
					} else if o.err != nil {
						return o.err
					}
					made[f.ID] = o.template
				}
			}
			return use(s, made)
		})
		if err == nil {
			progress.tell(first+len(batch), len(faces))
		}
		return err
	})
}
