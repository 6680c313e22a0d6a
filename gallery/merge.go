package gallery

import "slices"

// Merge makes two entries one person. The second keeps its ID, name, end date and muting, and gains the photos,
// counter-examples and groups of the first. Nothing is erased.
func (g *Gallery) Merge(who, into string) (p Person, err error) {
	err = g.change(func(s state) error {
		from, err := s.people.find(who)
		if err != nil {
			return err
		}
		if p, err = s.people.find(into); err != nil {
			return err
		}
		if from.ID == p.ID {
			return refuse(ErrSamePerson, "%q cannot be merged into themselves", p.Name)
		}
		if max(len(from.Faces)+len(p.Faces), len(from.CounterExamples)+len(p.CounterExamples)) > MaxFacesPerPerson {
			return refuse(ErrFull, "a person can have at most %d photos, and as many counter-examples; remove some first", MaxFacesPerPerson)
		}
		c := change{records: ledger{}}
		if err := s.people.merge(from, p, &c); err != nil {
			return err
		}
		err = g.commit(s, c)
		p = g.current().people.byID[p.ID]
		return err
	})
	return p, err
}

// merge adds a merge to a change.
func (r *roster) merge(from, into Person, c *change) (err error) {
	into.Groups = slices.Concat(into.Groups, from.Groups)
	if into.Traits, err = into.clean(); err != nil {
		return err
	}
	part := *r.records[MarkOf(from.ID)]
	part.mergeInto(MarkOf(into.ID))
	c.records.add(part)
	c.people = append(c.people, into)
	return nil
}
