package gallery

import (
	"iter"
	"sync"

	"edged/inference"
)

// Entry is one stored photo, as the search sees it.
type Entry struct {
	Person, Name string
	Counter      bool // the photo shows somebody who is not Person
	Template     inference.Template
	Traits       *Traits // nil if there are none
}

// Index is an immutable snapshot of the templates, laid out for search. It holds the model that made them, so that
// whoever works with one Index cannot compare templates of one pack with descriptors of another.
type Index struct {
	model      *inference.Model
	complete   bool
	rebuilding bool // some templates are still to come
	labels     []label
	counters   []int // the rows that are counter-examples
	table      table
	scorings   *sync.Pool // of *scoring
}

type label struct {
	person, name string
	counter      bool
	traits       *Traits
}

// NewIndex returns the index of the entries. Unless they are the complete gallery, it calls nobody unknown.
func NewIndex(m *inference.Model, entries []Entry, complete bool) *Index {
	ix := &Index{
		model: m, complete: complete, labels: make([]label, 0, len(entries)), table: table{width: m.Width(), views: m.Views()},
		scorings: &sync.Pool{New: func() any { return new(scoring) }},
	}
	for _, e := range entries {
		ix.add(e)
	}
	return ix
}

// With returns an index that also has the entry. It shares memory with ix, so call it on the newest index only.
func (ix *Index) With(e Entry) *Index {
	next := *ix
	next.add(e)
	return &next
}

func (ix *Index) add(e Entry) {
	if !ix.table.add(e.Template) {
		ix.complete = false
		return
	}
	if e.Counter {
		ix.counters = append(ix.counters, len(ix.labels))
	}
	ix.labels = append(ix.labels, label{e.Person, e.Name, e.Counter, e.Traits})
}

func (ix *Index) photos() int { return len(ix.labels) - len(ix.counters) }

// People yields each person's id and name once.
func (ix *Index) People() iter.Seq2[string, string] {
	return func(yield func(id, name string) bool) {
		seen := map[string]bool{}
		for _, l := range ix.labels {
			if !l.counter && !seen[l.person] && !yield(l.person, l.name) {
				return
			}
			seen[l.person] = seen[l.person] || !l.counter
		}
	}
}

// Model returns the model whose descriptors this index can match.
func (ix *Index) Model() *inference.Model { return ix.model }
