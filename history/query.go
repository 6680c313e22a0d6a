package history

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"edged/internal/boltfile"
	"edged/internal/event"
	"edged/internal/names"
)

// Query picks visits. Its zero value picks all.
type Query struct {
	// A visit's key must be at least From and, unless that is zero, less than Before.
	From, Before Key
	// Person is an ID.
	Person, Camera, Zone string
	Decision             event.Decision
	// Stranger is a Look's.
	Stranger string
}

func (q Query) before() Key { return cmp.Or(q.Before, lastKey) }

func (q Query) allowsPlace(decision event.Decision, camera string, zones []string) bool {
	return (q.Decision == "" || q.Decision == decision) && (q.Camera == "" || names.Same(q.Camera, camera)) && (q.Zone == "" || names.Contain(zones, q.Zone))
}

func (q Query) allows(e Entry) bool {
	return e.Key >= q.From && e.Key < q.before() && (q.Person == "" || q.Person == e.Person) && q.allowsPlace(e.Decision, e.Camera, e.Zones) &&
		(q.Stranger == "" || e.Look != nil && e.Look.Stranger == q.Stranger)
}

// read waits for a writer only if the file is damaged or has just been replaced. It may call fn twice.
func (h *History) read(fn func(*store) error) error {
	err := h.file.view(fn)
	if errors.Is(err, boltfile.ErrDamaged) || errors.Is(err, bolterrors.ErrDatabaseNotOpen) {
		h.writing.Lock()
		defer h.writing.Unlock()
		return h.mending(func() error { return h.file.view(fn) })
	}
	return err
}

// List returns up to limit visits, newest first, and the Before of the next page, or zero if there is none.
func (h *History) List(q Query, limit int) (page []Entry, next Key, err error) {
	h.catchUp()
	// Memory comes first, since visits move from there to the file.
	inMemory := map[Key]Entry{}
	for _, p := range h.pendingWhere(func(p *pending) bool { return p.Decision != "" }) {
		inMemory[p.Key] = Entry{Visit: p.Visit, Open: !p.ended}
	}
	err = h.read(func(s *store) (err error) {
		from, picturesFrom := h.keptFrom(s)
		for key, e := range inMemory {
			if inMemory[key], err = s.withLook(e, picturesFrom); err != nil {
				return err
			}
		}
		page, err = s.entries(q, max(q.From, from), picturesFrom, limit+1+len(inMemory))
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	page = slices.DeleteFunc(page, func(e Entry) bool { return inMemory[e.Key].ID != "" })
	for _, e := range inMemory {
		if q.allows(e) {
			page = append(page, e)
		}
	}
	slices.SortFunc(page, func(a, b Entry) int { return cmp.Compare(b.Key, a.Key) })
	if len(page) > limit {
		page, next = page[:limit], page[limit-1].Key
	}
	return page, next, nil
}

func (s *store) withLook(e Entry, picturesFrom Key) (Entry, error) {
	l, err := s.look(e.Key)
	if l != nil && e.Key >= picturesFrom {
		e.Look = &l.Look
	}
	return e, err
}

func (s *store) entries(q Query, from, picturesFrom Key, limit int) (found []Entry, err error) {
	var keys []Key
	if q.Stranger == "" {
		keys = s.newest(q, from, q.before(), limit)
	} else {
		looks, err := s.looks(func(l *look) bool { return l.Stranger == q.Stranger && l.Key >= from && l.Key < q.before() })
		if err != nil {
			return nil, err
		}
		for _, l := range looks {
			keys = append(keys, l.Key)
		}
	}
	for _, key := range keys {
		var e Entry
		if e.Visit, err = s.visit(key); err == nil {
			e, err = s.withLook(e, picturesFrom)
		}
		switch {
		case err != nil:
			return nil, err
		case q.allows(e):
			if found = append(found, e); len(found) == limit {
				return found, nil
			}
		case q.Stranger == "":
			return nil, errMisplaced // The index has no checksums of its own.
		}
	}
	return found, nil
}

// A run is the part of the index that has one person, decision, camera and set of zones.
type run struct {
	prefix []byte
	cursor *bbolt.Cursor
	key    Key // at the cursor; zero past either end
}

func (r *run) arrive(key, _ []byte) {
	if r.key = 0; len(key) == len(r.prefix)+keyBytes && bytes.HasPrefix(key, r.prefix) {
		r.key = keyEnding(key)
	}
}

// seek goes to the first key from this one on.
func (r *run) seek(from Key) { r.arrive(r.cursor.Seek(slices.Concat(r.prefix, from.bytes()))) }

// seekBefore goes to the last key that is less.
func (r *run) seekBefore(before Key) {
	if key, _ := r.cursor.Seek(slices.Concat(r.prefix, before.bytes())); key == nil {
		r.arrive(r.cursor.Last())
	} else {
		r.arrive(r.cursor.Prev())
	}
}

// runs returns those that a query allows.
func (s *store) runs(q Query) (found []*run) {
	index, person := s.bucket(indexKind), []byte(q.Person+partEnd)
	cursor := index.Cursor()
	for key, _ := cursor.Seek(person); bytes.HasPrefix(key, person); {
		place, _, _ := strings.Cut(string(key[len(person):]), partEnd)
		if fields := strings.Split(place, fieldEnd); len(fields) >= 2 && q.allowsPlace(event.Decision(fields[0]), fields[1], fields[2:]) {
			found = append(found, &run{prefix: []byte(q.Person + partEnd + place + partEnd), cursor: index.Cursor()})
		}
		key, _ = cursor.Seek([]byte(q.Person + partEnd + place + "\x01"))
	}
	return found
}

// newest merges a query's runs.
func (s *store) newest(q Query, from, before Key, limit int) (keys []Key) {
	runs := s.runs(q)
	for _, r := range runs {
		r.seekBefore(before)
	}
	for len(keys) < limit && len(runs) > 0 {
		r := slices.MaxFunc(runs, func(a, b *run) int { return cmp.Compare(a.key, b.key) })
		if r.key < max(from, 1) {
			break
		}
		keys = append(keys, r.key)
		r.arrive(r.cursor.Prev())
	}
	return keys
}
