package gallery

import (
	"slices"

	"edged/inference"
)

// search is the gallery as one model sees it.
type search struct {
	model *inference.Model
	index *Index
	// pending are the faces that have no template yet.
	pending []ownedFace
	// unusable names the people in whose crops the model finds no face.
	unusable []string
	// unsaved holds the templates that the disk would not take.
	unsaved templates
}

// peoplePerRead bounds the templates that are in memory twice while an index is built.
const peoplePerRead = 64

// searchWith builds an index from the model's stored templates and the unsaved ones.
func (s state) searchWith(model *inference.Model, unsaved templates) (search, error) {
	if model == nil {
		return search{}, nil
	}
	next := search{model: model, index: NewIndex(model, nil, true), unsaved: templates{}}
	for people := range slices.Chunk(s.people.sorted(), peoplePerRead) {
		stored, err := s.store.templates(model.ID(), facesOf(people))
		if err != nil {
			return search{}, err
		}
		for _, p := range people {
			next.include(p, stored, unsaved)
		}
	}
	if len(next.pending)+len(next.unusable) > 0 || s.damage.lostSomething() {
		next.index.complete, next.index.rebuilding = false, len(next.pending) > 0
	}
	return next, nil
}

// include adds a person to a search that is not published yet.
func (s *search) include(p Person, stored, unsaved templates) {
	faceless := 0
	for _, f := range p.owned() {
		t, made := stored[f.ID]
		if !made {
			if t, made = unsaved[f.ID]; made {
				s.unsaved[f.ID] = t
			}
		}
		switch {
		case !made:
			s.pending = append(s.pending, f)
		case len(t) > 0:
			s.index.add(entryOf(p, f, t))
		case !f.Counter:
			faceless++
		}
	}
	if faceless == len(p.Faces) {
		s.unusable = append(s.unusable, p.Name)
	}
}

func entryOf(p Person, f ownedFace, t inference.Template) Entry {
	e := Entry{Person: p.ID, Name: p.Name, Counter: f.Counter, Template: t}
	if !p.equal(Traits{}) {
		e.Traits = new(p.Traits)
	}
	return e
}
