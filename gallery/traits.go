package gallery

import (
	"slices"
	"time"

	"edged/internal/names"
)

// MaxGroups bounds a person's groups.
const MaxGroups = 16

// Traits are what an owner says of a person besides their name.
type Traits struct {
	Groups []string `json:"groups,omitempty"`
	// Until, unless zero, is when the person is erased.
	Until time.Time `json:"until,omitzero"`
	// Muted people set off no pin and no notification.
	Muted bool `json:"muted,omitempty"`
}

func (t Traits) equal(other Traits) bool {
	return slices.Equal(t.Groups, other.Groups) && t.Until.Equal(other.Until) && t.Muted == other.Muted
}

// clean returns the traits as they are stored. Groups are cleaned and compared like names.
func (t Traits) clean() (Traits, error) {
	var groups []string
	for _, typed := range t.Groups {
		group, err := CleanName(typed)
		if err != nil {
			return t, refuse(ErrBadName, "a group needs a usable name: %v", err)
		}
		if !names.Contain(groups, group) {
			groups = append(groups, group)
		}
		if len(groups) > MaxGroups {
			return t, refuse(ErrFull, "a person can be in at most %d groups", MaxGroups)
		}
	}
	t.Groups, t.Until = groups, t.Until.UTC().Truncate(time.Second)
	return t, nil
}

// Traits returns those of a person in the index.
func (ix *Index) Traits(person string) Traits {
	for _, l := range ix.labels {
		if l.person == person && l.traits != nil {
			return *l.traits
		}
	}
	return Traits{}
}

// Amendment changes a person. What is nil stays as it is.
type Amendment struct {
	Name   *string
	Groups *[]string
	// Until must be in the future, or zero for no end date.
	Until *time.Time
	Muted *bool
}

// Rename gives a person another name, or another spelling of theirs. The ID stays.
func (g *Gallery) Rename(who, name string) (Person, error) {
	return g.Amend(who, Amendment{Name: &name})
}

// Amend makes all of an amendment or none of it.
func (g *Gallery) Amend(who string, a Amendment) (p Person, err error) {
	err = g.change(func(s state) error {
		if p, err = s.people.find(who); err != nil {
			return err
		}
		if p, err = a.apply(p, s.people); err != nil {
			return err
		}
		s.people = s.people.clone()
		s.people.put(p)
		// What was there before is erased, so that recovery cannot bring it back.
		return g.commit(s, change{people: []Person{p}, keepOnly: s.people})
	})
	return p, err
}

func (a Amendment) apply(p Person, everyone *roster) (_ Person, err error) {
	if a.Name != nil {
		if p.Name, err = CleanName(*a.Name); err != nil {
			return p, err
		}
		p.Contested = ""
		if other, taken := everyone.named(p.Name); taken && other.ID != p.ID {
			return p, refuse(ErrNameTaken, "someone else is enrolled as %q; choose another name", other.Name)
		}
		if err := everyone.checkUncontested(p.Name); err != nil {
			return p, err
		}
	}
	if a.Until != nil {
		// A slip in the year must not erase anyone.
		if p.Until = *a.Until; !p.Until.IsZero() && !p.Until.After(time.Now()) {
			return p, refuse(ErrBadDate, "the end date has passed; give a later one, or remove the person")
		}
	}
	if a.Muted != nil {
		p.Muted = *a.Muted
	}
	if a.Groups != nil {
		p.Groups = everyone.spell(*a.Groups, p.ID)
	}
	p.Traits, err = p.clean()
	return p, err
}

// spell gives groups the spelling that they have with other people, since automations compare them exactly.
func (r *roster) spell(groups []string, but string) []string {
	inUse := map[string]bool{}
	for _, p := range r.byID {
		for _, group := range p.Groups {
			inUse[group] = inUse[group] || p.ID != but
		}
	}
	groups = slices.Clone(groups)
	for spelt, byOthers := range inUse {
		if i := slices.IndexFunc(groups, func(typed string) bool { return names.Same(typed, spelt) }); i >= 0 && byOthers {
			groups[i] = spelt
		}
	}
	return groups
}

// HasGroup reports whether anyone is in a group.
func (g *Gallery) HasGroup(group string) bool {
	for _, p := range g.current().people.byID {
		if len(p.Groups) > 0 && names.Contain(p.Groups, group) {
			return true
		}
	}
	return false
}

// Due lists the people whose end date is not after now.
func (g *Gallery) Due(now time.Time) (people []Person) {
	for _, p := range g.current().people.byID {
		if !p.Until.IsZero() && !p.Until.After(now) {
			people = append(people, p)
		}
	}
	return people
}

// Expire erases, as Remove does, everyone who is due, and returns how many they were.
// The caller vouches for the clock.
func (g *Gallery) Expire(now time.Time) (erased int, err error) {
	if len(g.Due(now)) == 0 {
		return 0, nil
	}
	err = g.change(func(s state) error {
		c, gone := change{records: ledger{}}, erasure{}
		for _, p := range g.Due(now) {
			root := MarkOf(p.ID)
			for _, mark := range s.people.marksOf(p.ID) {
				// Another device may have moved the date meanwhile, so the tombstone waits for the fleet's word.
				stone := s.people.records[mark].tombstone(true)
				if s.shared {
					stone.Into, stone.Until, stone.Edits = root, p.Until, s.people.records[root].Edits
				}
				c.records.add(stone)
				gone.cover(s.people.records[mark])
			}
			erased++
		}
		return g.erase(s, c, gone)
	})
	return erased, err
}
