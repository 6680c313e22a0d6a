package gallery

import (
	"cmp"
	"maps"
	"slices"

	"edged/internal/names"
)

// People lists everyone, sorted by name.
func (g *Gallery) People() []Person { return g.current().people.sorted() }

// Find returns the person whose ID or name is who. Letter case does not matter.
func (g *Gallery) Find(who string) (Person, error) { return g.current().people.find(who) }

// Remove erases a person: no name, crop or template of theirs remains in the
// gallery or in the damaged files that were set aside. Someone who is left only
// there, or in a damage report, is erased too, and has no ID.
func (g *Gallery) Remove(who string) (p Person, err error) {
	err = g.change(func(s state) error {
		var (
			c    change
			gone erasure
		)
		if p, err = s.people.find(who); err == nil {
			for _, mark := range s.people.marksOf(p.ID) {
				gone.cover(s.people.records[mark])
			}
			c.remove = []string{p.ID}
		} else {
			p.Name = who
			left, problem := g.folder.stockAside()
			if c.records = left.tombstones(s.people, who, !s.shared); len(c.records) == 0 && !s.damage.lists(who) {
				return cmp.Or(problem, err)
			}
			gone.marks = slices.Collect(maps.Keys(c.records))
		}
		gone.names = append(gone.names, p.Name)
		return g.erase(s, c, gone)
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
		if p = s.people.byID[f.Person].without(faceID); len(p.Faces) == 0 && !f.Counter {
			return refuse(ErrLastFace, "this is the only photo of %q; add another first, or remove the person", p.Name)
		}
		s.people = s.people.clone()
		s.people.put(p)
		return g.erase(s, change{people: []Person{p}}, erasure{faces: []string{faceID}})
	})
	return p, err
}

// erase commits a change that removes something. The copies go first: after a
// crash in between, the owner still sees what is to be removed and asks again.
func (g *Gallery) erase(next state, c change, e erasure) error {
	if err := g.folder.eraseFromCopies(e, g.current().people); err != nil {
		return err
	}
	next.damage = next.damage.withoutLost(func(name string) bool { return names.Contain(e.names, name) })
	if next.damage != nil && !exists(next.damage.SetAside) {
		report := *next.damage
		report.SetAside = ""
		next.damage = &report
	}
	c.keepOnly = next.people
	return g.commit(next, c)
}
