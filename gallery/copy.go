package gallery

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"

	"edged/inference"
	"edged/internal/parallel"
)

// copyPart is a piece of the stream by which another process gets an index of an open gallery.
// The people and the stored templates come first, and then the crops that have no template.
type copyPart struct {
	People    []Person
	Templates map[string]inference.Template
	// Crops are keyed by face. An empty one has been removed meanwhile.
	Crops map[string][]byte
	Last  bool
	// Damage is in the last part, since reading a crop may be what finds it.
	Damage *Damage
}

// WriteCopy streams what [ReadCopy] needs for the model with this ID. However slow its reader, it holds up no change.
func (g *Gallery) WriteCopy(ctx context.Context, model string, w io.Writer) error {
	out := gob.NewEncoder(w)
	var missing []ownedFace
	for people := range slices.Chunk(g.People(), peoplePerRead) {
		faces := facesOf(people)
		var stored templates
		err := g.exclusively(func(s state) (err error) { stored, err = s.store.templates(model, faces); return err })
		if err != nil && !errors.Is(err, errRecovered) {
			return err
		}
		missing = append(missing, slices.DeleteFunc(faces, func(f ownedFace) bool { _, made := stored[f.ID]; return made })...)
		if err := out.Encode(copyPart{People: people, Templates: stored}); err != nil {
			return err
		}
	}
	for faces := range slices.Chunk(missing, batchSize) {
		crops := map[string][]byte{}
		for _, f := range faces {
			crop, err := g.readCrop(f)
			if err != nil && !errors.Is(err, ErrNotFound) {
				return err
			}
			crops[f.ID] = crop
		}
		if err := cmp.Or(ctx.Err(), out.Encode(copyPart{Crops: crops})); err != nil {
			return err
		}
	}
	return out.Encode(copyPart{Last: true, Damage: g.current().damage})
}

// ReadCopy builds a model's index from what [Gallery.WriteCopy] wrote, and computes the templates that the gallery lacked.
func ReadCopy(ctx context.Context, r io.Reader, model *inference.Model, progress Progress) (*Index, error) {
	s, made := state{store: &store{}, people: newRoster()}, templates{}
	done, total := 0, 0
	for in := gob.NewDecoder(r); ; {
		var part copyPart
		if err := in.Decode(&part); err != nil {
			return nil, fmt.Errorf("cannot copy the daemon's gallery: %w", err)
		}
		for _, p := range part.People {
			s.people.put(p)
			total += p.faceCount()
		}
		maps.Copy(made, part.Templates)
		total -= len(part.Templates)

		faces := slices.Collect(maps.Keys(part.Crops))
		work := func(i int) inference.Template { return templateOf(model, part.Crops[faces[i]]) }
		err := parallel.InOrder(ctx, len(faces), runtime.GOMAXPROCS(0), work, func(i int, t inference.Template) error {
			if made[faces[i]] = t; len(part.Crops[faces[i]]) == 0 {
				s.people.forget(faces[i])
			}
			done++
			progress.tell(done, total)
			return nil
		})
		if err != nil {
			return nil, err
		}
		if part.Last {
			s.damage = part.Damage
			found, err := s.searchWith(model, made)
			return found.index, err
		}
	}
}
