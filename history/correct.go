package history

import (
	"errors"

	"edged/internal/event"
)

// Correction is the owner's word on a visit.
type Correction struct {
	// Person is the ID or name of whom the visit shows or, with Not, does not show.
	Person string
	Not    bool
	// Stored, unless empty, says as what the face went into the gallery.
	Stored string
}

func (c Correction) apply(v *Visit) {
	switch {
	case !c.Not:
		v.Decision, v.Person, v.Reason, v.Corrected = event.Known, c.Person, "", true
	case v.Person == c.Person:
		v.Decision, v.Person, v.Corrected = event.Unclear, "", true
	}
	if c.Stored != "" {
		v.Stored = c.Stored
	}
}

// Correct changes whose a visit is. When it names a stranger, their other visits come to resemble that person, and wait for the owner too.
func (h *History) Correct(visit string, c Correction) error {
	h.writing.Lock()
	defer h.writing.Unlock()
	person, err := h.gallery.Find(c.Person)
	if err != nil {
		return err
	}
	c.Person = person.ID
	// An open visit is saved as it was, which finds its group, and keeps the correction until it ends.
	h.alterPending(visit, func(p *pending) { p.unsavedSince = p.Key.Time().Add(-week) })
	if err := h.tend(); err != nil {
		return err
	}
	found := false
	err = h.mending(func() error {
		return h.file.update(func(s *store) error {
			v, err := s.find(visit)
			if found = err == nil; !found {
				return err
			}
			c.apply(&v)
			return errors.Join(s.register(memberOf(person)), s.putVisit(v), s.correctLooks(v, c))
		})
	})
	if err == nil && !found {
		return ErrNotFound
	}
	if err == nil {
		h.alterPending(visit, func(p *pending) {
			if c.apply(&p.Visit); !c.Not || p.resembles == c.Person {
				p.resembles, p.Corrected = "", true
			}
		})
	}
	return err
}

func (h *History) alterPending(visit string, alter func(*pending)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p := h.pending[visit]; p != nil {
		alter(p)
	}
}

func (s *store) correctLooks(v Visit, c Correction) error {
	own, err := s.look(v.Key)
	if own == nil || err != nil || c.Not && own.Resembles != c.Person {
		return err
	}
	if stranger := own.Stranger; !c.Not && stranger != "" {
		rest, err := s.looks(func(l *look) bool { return l.Stranger == stranger && l.Key != v.Key })
		for _, l := range rest {
			l.Resembles = c.Person
			err = errors.Join(err, s.putLook(l))
		}
		if err != nil {
			return err
		}
	}
	// They are no stranger now, or not that one.
	return s.putLook(&look{Key: own.Key, Bytes: own.Bytes, Look: Look{HasScene: own.HasScene}})
}
