package history

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"edged/gallery"
	"edged/internal/names"
)

// member is someone whom visits refer to.
type member struct {
	ID string `json:"id"`
	// Name is a digest, by which someone is known again whom damage took from the gallery.
	Name string `json:"name,omitempty"`
	// Lost means that the gallery's damage report names them.
	Lost bool `json:"lost,omitempty"`
}

func digest(name string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(names.Key(name)))) }

func memberOf(p gallery.Person) member { return member{ID: p.ID, Name: digest(p.Name)} }

// fate returns what has become of a member: the same or another one, or the zero member if they were erased.
// Merely being absent from the gallery erases nobody.
func (h *History) fate(m member) member {
	into, erased := h.gallery.Fate(m.ID)
	if erased || m.ID == "" {
		return member{}
	}
	if into != "" {
		m = member{ID: into}
	}
	if p, err := h.gallery.Find(m.ID); err == nil {
		return memberOf(p)
	}
	// The report is read first, since enrolling someone again takes them off it.
	damage := h.gallery.Status().Damage
	for _, p := range h.gallery.People() {
		if again := memberOf(p); again.Name == m.Name {
			return again
		}
	}
	listed := damage != nil && slices.ContainsFunc(damage.Lost, func(name string) bool { return digest(name) == m.Name })
	if m.Lost && damage != nil && !listed {
		return member{} // The owner has removed them by name.
	}
	m.Lost = listed
	return m
}

// register adds those who are new.
func (s *store) register(members ...member) error {
	for _, m := range members {
		if m.ID == "" || s.has(memberKind, []byte(m.ID)) {
			continue
		}
		if err := s.putMember(m); err != nil {
			return err
		}
	}
	return nil
}

func (s *store) putMember(m member) error { return s.put(memberKind, []byte(m.ID), m, nil) }

func (s *store) members() (all []member, err error) {
	err = s.bucket(memberKind).ForEach(func(_, record []byte) error {
		var m member
		_, err := decodeRecord(record, memberKind, &m)
		all = append(all, m)
		return err
	})
	return all, err
}
