package gallery

import (
	"maps"
	"slices"
	"strings"

	"edged/internal/names"
)

// roster is the people, without crops or templates. A published roster never
// changes; a change works on a clone.
type roster struct {
	byID  map[string]Person
	byKey map[string]string // names.Key to ID
	faces int
}

func newRoster() *roster {
	return &roster{byID: map[string]Person{}, byKey: map[string]string{}}
}

func (r *roster) clone() *roster {
	return &roster{byID: maps.Clone(r.byID), byKey: maps.Clone(r.byKey), faces: r.faces}
}

// put adds a person, or replaces the one with that ID.
func (r *roster) put(p Person) {
	r.remove(p.ID)
	r.byID[p.ID], r.byKey[names.Key(p.Name)] = p, p.ID
	r.faces += p.faceCount()
}

// admit is put within the limits.
func (r *roster) admit(p Person) error {
	old, known := r.byID[p.ID]
	switch {
	case !known && len(r.byID) >= MaxPeople:
		return refuse(ErrFull, "a gallery holds at most %d people; remove someone first", MaxPeople)
	case r.faces-old.faceCount()+p.faceCount() > MaxFaces:
		return refuse(ErrFull, "a gallery holds at most %d photos; remove some first", MaxFaces)
	case len(p.Faces) > MaxFacesPerPerson:
		return refuse(ErrFull, "%q can have at most %d photos; remove one first", p.Name, MaxFacesPerPerson)
	case len(p.CounterExamples) > MaxFacesPerPerson:
		return refuse(ErrFull, "%q can have at most %d counter-examples; remove one first", p.Name, MaxFacesPerPerson)
	}
	r.put(p)
	return nil
}

func (r *roster) remove(id string) {
	if p, known := r.byID[id]; known {
		delete(r.byID, id)
		delete(r.byKey, names.Key(p.Name))
		r.faces -= p.faceCount()
	}
}

// forget drops a face, and with their last photo its person.
func (r *roster) forget(faceID string) {
	if f, err := r.findFace(faceID); err == nil {
		if p := r.byID[f.Person].without(faceID); len(p.Faces) > 0 {
			r.put(p)
		} else {
			r.remove(p.ID)
		}
	}
}

func (r *roster) named(name string) (Person, bool) {
	p, found := r.byID[r.byKey[names.Key(name)]]
	return p, found
}

// find takes an ID or a name. A near miss is suggested, never taken: the caller may be about to erase.
func (r *roster) find(who string) (Person, error) {
	if p, found := r.byID[who]; found {
		return p, nil
	}
	if p, found := r.named(who); found {
		return p, nil
	}
	if typed := looseKey(names.Key(who)); typed != "" {
		for _, key := range slices.Sorted(maps.Keys(r.byKey)) {
			if strings.HasPrefix(looseKey(key), typed) {
				return Person{}, refuse(ErrNotFound, "nobody is enrolled as %q; did you mean %q?", who, r.byID[r.byKey[key]].Name)
			}
		}
	}
	return Person{}, refuse(ErrNotFound, "nobody is enrolled as %.120q", who)
}

func (r *roster) findFace(id string) (ownedFace, error) {
	for _, p := range r.byID {
		if f, found := p.face(id); found {
			return ownedFace{Face: f, Person: p.ID, Counter: slices.Contains(p.CounterExamples, f)}, nil
		}
	}
	return ownedFace{}, refuse(ErrNotFound, "no photo or counter-example has the ID %.40q", id)
}

func (r *roster) has(f ownedFace) bool { return r.byID[f.Person].has(f.ID) }

// sorted returns the people by name.
func (r *roster) sorted() []Person {
	people := make([]Person, 0, len(r.byID))
	for _, key := range slices.Sorted(maps.Keys(r.byKey)) {
		people = append(people, r.byID[r.byKey[key]])
	}
	return people
}

// owned returns every face, person by person.
func (r *roster) owned() []ownedFace { return facesOf(r.sorted()) }

func facesOf(people []Person) []ownedFace {
	all := make([]ownedFace, 0, len(people))
	for _, p := range people {
		all = append(all, p.owned()...)
	}
	return all
}
