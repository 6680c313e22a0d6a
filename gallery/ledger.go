package gallery

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"edged/internal/names"
)

// Record is what is stored under one ID. A [Person] is a record together with those that were merged into it, so
// a merge moves nothing. Records are shared: do not change them.
type Record struct {
	// Person has only this record's own photos, and is empty in a tombstone.
	Person
	// Into is the mark of the record that this one was merged into.
	Into  string `json:"into,omitempty"`
	Edits Edits  `json:"edits,omitzero"`
	// Turns counts, by face ID, how often a photo was removed or put back. An odd count means removed.
	Turns map[string]int `json:"turns,omitempty"`

	// Erased makes this a tombstone, and is the mark of the ID that was erased.
	Erased string `json:"erased,omitempty"`
	// Local keeps a tombstone from travelling: it was made outside a fleet, or by an end date.
	Local bool `json:"local,omitempty"`

	nameKey string
}

// Edits count the changes to each field. They order changes where clocks cannot be trusted.
type Edits struct {
	Name   int `json:"name,omitempty"`
	Groups int `json:"groups,omitempty"`
	Until  int `json:"until,omitempty"`
	Muted  int `json:"muted,omitempty"`
	Into   int `json:"into,omitempty"`
}

// MarkOf stands for a person's ID without giving it away, and is all that a tombstone keeps of it.
func MarkOf(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:idBytes])
}

// Mark is the mark of the record's ID.
func (r *Record) Mark() string {
	if r.Erased != "" {
		return r.Erased
	}
	return MarkOf(r.ID)
}

func (r *Record) storeKey() string { return cmp.Or(r.Erased, r.ID) }

func (r *Record) lives() bool { return r != nil && r.Erased == "" }

// Removed reports whether the owner has removed a photo of this record.
func (r *Record) Removed(faceID string) bool { return r.Turns[faceID]%2 == 1 }

// ledger is every record, by mark. A published ledger never changes.
type ledger map[string]*Record

func (l ledger) add(r Record) {
	r.nameKey = names.Key(r.Name)
	l[r.Mark()] = &r
}

// with returns a ledger in which some records are replaced. A nil one is dropped.
func (l ledger) with(changed ledger) ledger {
	next := make(ledger, len(l)+len(changed))
	maps.Copy(next, l)
	for mark, r := range changed {
		if next[mark] = r; r == nil {
			delete(next, mark)
		}
	}
	return next
}

// root follows merges to the record that stands for the person. A merge into someone who is erased or missing
// is void. Merges that were made apart can form a ring, which its lowest mark heads.
func (l ledger) root(mark string) string {
	var path []string
	for l[mark].lives() && l[l[mark].Into].lives() {
		if i := slices.Index(path, mark); i >= 0 {
			return slices.Min(path[i:])
		}
		path, mark = append(path, mark), l[mark].Into
	}
	return mark
}

// Fate says what has become of an ID: into is the ID of the person whom it is now part of, if it was merged, and
// erased is whether an owner or an end date erased it. An ID that is enrolled, or lost to damage, gives neither.
func (g *Gallery) Fate(id string) (into string, erased bool) {
	records, mark := g.current().people.records, MarkOf(id)
	if root := records.root(mark); root != mark {
		return records[root].ID, false
	}
	return "", records[mark] != nil && !records[mark].lives()
}

// recordsFor turns a change of people into the records that it alters.
func (r *roster) recordsFor(c change, shared bool) ledger {
	changed := ledger{}
	for _, id := range c.remove {
		for _, mark := range r.marksOf(id) {
			changed.add(r.records[mark].tombstone(!shared))
		}
	}
	for _, p := range c.people {
		for _, mark := range r.merged[p.ID] {
			part := *r.records[mark]
			if part.setFaces(p, part.ID, shared); part.faceCount() != r.records[mark].faceCount() {
				changed.add(part)
			}
		}
	}
	for _, p := range c.people {
		mark := MarkOf(p.ID)
		record := Record{Person: Person{ID: p.ID, Name: p.Name, Added: p.Added}}
		if r.records[mark].lives() {
			record = *r.records[mark]
		}
		if r.records.root(mark) != mark { // A backup from before the merge replaces the gallery.
			record.mergeInto("")
		}
		record.setFields(p)
		record.setFaces(p, "", shared)
		changed.add(record)
	}
	maps.Copy(changed, c.records)
	return changed
}

func (r *Record) mergeInto(mark string) { r.Into, r.Edits.Into = mark, r.Edits.Into+1 }

func (r *Record) setFields(p Person) {
	count := func(edits *int, same bool) {
		if !same {
			*edits = max(*edits, 0) + 1
		}
	}
	name := cmp.Or(p.Contested, p.Name)
	count(&r.Edits.Name, r.Name == name)
	count(&r.Edits.Groups, slices.Equal(r.Groups, p.Groups))
	count(&r.Edits.Until, r.Until.Equal(p.Until))
	count(&r.Edits.Muted, r.Muted == p.Muted)
	r.Name, r.Traits = name, p.Traits
}

// setFaces gives the record those of a person's faces that have this origin. Only in a fleet is a removal noted.
func (r *Record) setFaces(p Person, origin string, shared bool) {
	before := r.owned()
	r.Faces, r.CounterExamples, r.Turns = nil, nil, maps.Clone(r.Turns)
	for _, f := range p.owned() {
		if f.Origin == origin {
			f.Origin = ""
			if r.Person = r.with(f); r.Removed(f.ID) {
				r.turn(f.ID)
			}
		}
	}
	for _, f := range before {
		if shared && !r.has(f.ID) {
			r.turn(f.ID)
		}
	}
}

func (r *Record) turn(faceID string) {
	if r.Turns == nil {
		r.Turns = map[string]int{}
	}
	r.Turns[faceID]++
}

// tombstone keeps the photos' IDs if it travels, so that any device can clear them from the broker.
func (r *Record) tombstone(local bool) Record {
	stone := Record{Erased: r.Mark(), Local: local}
	if !local {
		stone.bury(r)
	}
	return stone
}

// bury notes as removed every photo that another record knows of.
func (r *Record) bury(other *Record) {
	ids := slices.Collect(maps.Keys(other.Turns))
	for _, f := range other.owned() {
		ids = append(ids, f.ID)
	}
	for _, id := range ids {
		if !r.Removed(id) {
			r.turn(id)
		}
	}
}
