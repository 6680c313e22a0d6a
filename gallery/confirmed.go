package gallery

import (
	"context"
	"errors"
	"fmt"

	"edged/internal/event"
	"edged/internal/picture"
)

// AddConfirmed adds the face in a crop, such as that of a visit, to a person's photos. Unlike an enrolment it may be turned,
// far or dark, so it must be more like that person than like anyone else.
func (g *Gallery) AddConfirmed(ctx context.Context, who string, crop *picture.Picture) (Person, error) {
	s := g.current()
	if s.model == nil {
		return Person{}, errNoModel
	}
	p, err := s.people.find(who)
	if err != nil {
		return Person{}, err
	}
	a := &addition{who: p.ID, confirmed: true, force: true}
	if a.jpeg, a.refusal = encodeCrop(crop); a.refusal == nil {
		a.describe(s.model)
	}
	if a.refusal == nil {
		a.refusal = checkConfirmed(p, s.index.Match(a.descriptor, Normal))
	}
	if err := errors.Join(ctx.Err(), a.refusal); err != nil {
		return Person{}, err
	}
	if err := g.add([]*addition{a}); err != nil {
		return Person{}, err
	}
	return a.outcome.Person, a.refusal
}

func checkConfirmed(p Person, m Match) error {
	switch {
	case m.Doubt == Incomplete:
		return errors.New("the gallery is damaged or being rebuilt, so the picture cannot be compared with everyone; try again later")
	case m.Decision == event.Unknown:
		return fmt.Errorf("this face is clearly seen and does not look like %q, so it was not added", p.Name)
	case m.Score < leastConfirmedScore:
		return fmt.Errorf("too little of this face shows to tell %q from strangers, so it was not added", p.Name)
	case m.Person != p.ID:
		return fmt.Errorf("this face looks more like %q, so it was not added to %q", m.Name, p.Name)
	case m.Doubt == CounterExample:
		return fmt.Errorf("this face looks more like one marked as not %q, so it was not added", p.Name)
	}
	return nil
}

// leastConfirmedScore is one that a stranger in a hundred reaches. A picture that shows less of its person than that is
// mostly pose, blur or darkness, which strangers share.
const leastConfirmedScore = 2
