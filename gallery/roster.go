package gallery

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"edged/internal/names"
)

// roster is the people, without crops or templates. A published roster never
// changes; a change works on a clone, and saving it makes a new one from the records.
type roster struct {
	byID  map[string]Person
	byKey map[string]string // names.Key to ID
	faces int

	// These are as stored, whatever has been put or removed since.
	records   ledger
	merged    map[string][]string // ID to the marks of the records that were merged into it
	contested map[string][]string // names.Key to the IDs that were given that name, if several were
}

func newRoster() *roster { return rosterOf(nil) }

func rosterOf(records ledger) *roster {
	r := &roster{
		byID: make(map[string]Person, len(records)), byKey: make(map[string]string, len(records)),
		records: records, merged: map[string][]string{}, contested: map[string][]string{},
	}
	for mark, record := range records {
		if !record.lives() {
			continue
		}
		r.faces += record.faceCount()
		if root := records.root(mark); root != mark {
			r.merged[records[root].ID] = append(r.merged[records[root].ID], mark)
			continue
		}
		if other, taken := r.byKey[record.nameKey]; taken {
			r.contested[record.nameKey] = append(r.contested[record.nameKey], other)
		}
		r.byID[record.ID], r.byKey[record.nameKey] = record.Person, record.ID
	}
	for id, marks := range r.merged {
		slices.Sort(marks)
		for _, mark := range marks {
			for _, f := range records[mark].owned() {
				f.Origin = f.Person
				r.byID[id] = r.byID[id].with(f)
			}
		}
	}
	for key, others := range r.contested {
		r.contested[key] = slices.Sorted(slices.Values(append(others, r.byKey[key])))
		delete(r.byKey, key)
		for _, id := range r.contested[key] {
			r.standIn(r.byID[id])
		}
	}
	return r
}

// standIn tells a person from their namesakes. None keeps the name, so that no rule or removal meets the wrong one.
func (r *roster) standIn(p Person) {
	const idDigits, kept = 4, MaxNameLength - 2*idBytes - len(" ()")
	p.Contested, p.Name = p.Name, fmt.Sprintf("%.*s (%.*s)", kept, p.Name, idDigits, p.ID)
	for n := 2; r.byKey[names.Key(p.Name)] != ""; n++ {
		p.Name = fmt.Sprintf("%.*s (%.*s-%d)", kept, p.Contested, idDigits, p.ID, n)
	}
	r.byID[p.ID], r.byKey[names.Key(p.Name)] = p, p.ID
}

func (r *roster) checkUncontested(name string) error {
	if ids := r.contested[names.Key(name)]; len(ids) > 0 {
		return refuse(ErrNameTaken, "%q and %q were both enrolled as %q; rename or merge them first", r.byID[ids[0]].Name, r.byID[ids[1]].Name, name)
	}
	return nil
}

// marksOf lists the records that make up a stored person.
func (r *roster) marksOf(id string) []string { return append(slices.Clip(r.merged[id]), MarkOf(id)) }

func (r *roster) clone() *roster {
	copied := *r
	copied.byID, copied.byKey = maps.Clone(r.byID), maps.Clone(r.byKey)
	return &copied
}

// emptied returns a clone without people.
func (r *roster) emptied() *roster {
	empty := newRoster()
	empty.records, empty.merged = r.records, r.merged
	return empty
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
	if err := r.checkUncontested(p.Name); err != nil {
		return err
	}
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
