package gallery

import (
	"cmp"

	"edged/internal/names"
)

// People lists everyone, sorted by name.
func (g *Gallery) People() []Person { return g.current().people.sorted() }

// Find returns the person whose ID or name is who. Letter case does not matter.
func (g *Gallery) Find(who string) (Person, error) { return g.current().people.find(who) }

// Rename gives a person another name, or another spelling of theirs. The ID stays.
func (g *Gallery) Rename(who, name string) (p Person, err error) {
	if name, err = CleanName(name); err != nil {
		return Person{}, err
	}
	err = g.change(func(s state) error {
		if p, err = s.people.find(who); err != nil {
			return err
		}
		if other, taken := s.people.named(name); taken && other.ID != p.ID {
			return refuse(ErrNameTaken, "someone else is enrolled as %q; choose another name", other.Name)
		}
		p.Name = name
		s.people = s.people.clone()
		s.people.put(p)
		// The old name is erased, so that recovery cannot bring it back.
		return g.commit(s, change{people: []Person{p}, keepOnly: s.people})
	})
	return p, err
}

// Remove erases a person: no name, crop or template of theirs remains in the
// gallery or in the damaged files that were set aside. Someone who is left only
// there, or in a damage report, is erased too, and has no ID.
func (g *Gallery) Remove(who string) (p Person, err error) {
	err = g.change(func(s state) error {
		var c change
		if p, err = s.people.find(who); err == nil {
			s.people = s.people.clone()
			s.people.remove(p.ID)
			c.remove = []string{p.ID}
		} else if p.Name = who; !s.damage.lists(who) {
			if held, problem := g.folder.holdsLost(who, s.people); !held {
				return cmp.Or(problem, err)
			}
		}
		s.damage = s.damage.withoutLost(func(name string) bool { return names.Same(name, p.Name) })
		return g.erase(s, c, erasure{person: p.ID, name: p.Name})
	})
	return p, err
}

// RemoveFace erases one photo or counter-example, as Remove does, and returns its person.
func (g *Gallery) RemoveFace(faceID string) (p Person, err error) {
	err = g.change(func(s state) error {
		f, err := s.people.findFace(faceID)
		if err != nil {
			return err
		}
		if p = s.people.byID[f.Person].without(faceID); len(p.Faces) == 0 {
			return refuse(ErrLastFace, "this is the only photo of %q; add another first, or remove the person", p.Name)
		}
		s.people = s.people.clone()
		s.people.put(p)
		return g.erase(s, change{people: []Person{p}}, erasure{face: faceID})
	})
	return p, err
}

// erase commits a change that removes something. The copies go first: after a
// crash in between, the owner still sees what is to be removed and asks again.
func (g *Gallery) erase(next state, c change, e erasure) error {
	if err := g.folder.eraseFromCopies(e, g.current().people); err != nil {
		return err
	}
	if next.damage != nil && !exists(next.damage.SetAside) {
		report := *next.damage
		report.SetAside = ""
		next.damage = &report
	}
	c.keepOnly = next.people
	return g.commit(next, c)
}
