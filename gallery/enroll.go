package gallery

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"edged/inference"
	"edged/internal/boltfile"
	"edged/internal/picture"
)

// Enrolment asks to add a photo to the person of that name, who is created if need be.
type Enrolment struct {
	Name  string
	Photo *picture.Picture
	// Pick is the Nth face from the left, from 1. With 0 the photo must show only one.
	Pick int
	// Force enrols a poor photo, a face that resembles someone else, or one that does not resemble this person.
	Force bool
}

// Enrolled is the outcome of an enrolment.
type Enrolled struct {
	Person    Person `json:"person"`
	Face      Face   `json:"face"`
	NewPerson bool   `json:"new_person"`
	// Duplicate means that the person had this very photo already, and nothing changed.
	Duplicate bool `json:"duplicate,omitempty"`
	// LooksLike names somebody else whom this face could be taken for. Where the two cannot be told apart, both are unclear.
	LooksLike string `json:"looks_like,omitempty"`
}

// Enroll adds a photo, which takes effect at once.
func (g *Gallery) Enroll(ctx context.Context, e Enrolment) (enrolled Enrolled, refusal error) {
	err := g.EnrollAll(ctx, 1,
		func(int) (Enrolment, error) { return e, nil },
		func(_ int, outcome Enrolled, err error) { enrolled, refusal = outcome, err })
	if err != nil {
		return Enrolled{}, err
	}
	return enrolled, refusal
}

// EnrollAll makes n enrolments, with the outcome that n calls of Enroll would
// have. It calls load and computes templates on all cores. It calls done in
// order, on the caller's goroutine, when an enrolment is stored or refused. It
// returns only what stops them all: a cancelled context or a failing disk.
func (g *Gallery) EnrollAll(ctx context.Context, n int, load func(i int) (Enrolment, error), done func(i int, e Enrolled, err error)) error {
	if g.current().model == nil {
		return errNoModel
	}
	work := func(i int) *addition {
		e, err := load(i)
		if err != nil {
			return &addition{refusal: err}
		}
		return prepareEnrolment(g.current().model, e)
	}
	return inBatches(ctx, n, runtime.GOMAXPROCS(0), work, func(first int, batch []*addition) error {
		if err := g.add(batch); err != nil {
			return err
		}
		for i, a := range batch {
			if err := g.withdraw(a); err != nil {
				return err
			}
			done(first+i, a.outcome, a.refusal)
		}
		return nil
	})
}

// AddCounterExample records that the face in a crop, such as that of a visit, is not this person.
func (g *Gallery) AddCounterExample(ctx context.Context, who string, crop *picture.Picture) (Face, error) {
	s := g.current()
	if s.model == nil {
		return Face{}, errNoModel
	}
	p, err := s.people.find(who)
	if err != nil {
		return Face{}, err
	}
	a := &addition{who: p.ID, counter: true, force: true}
	if a.jpeg, a.refusal = encodeCrop(crop); a.refusal == nil {
		a.describe(s.model)
	}
	if err := ctx.Err(); err != nil {
		return Face{}, err
	}
	if err := g.add([]*addition{a}); err != nil {
		return Face{}, err
	}
	return a.outcome.Face, a.refusal
}

// AddCounterExamplePhoto is AddCounterExample for a face in a photo, picked as
// in an Enrolment. Unlike an enrolment, the face may be small or turned.
func (g *Gallery) AddCounterExamplePhoto(ctx context.Context, who string, photo *picture.Picture, pick int) (Face, error) {
	model := g.current().model
	if model == nil {
		return Face{}, errNoModel
	}
	f, err := model.Subject(photo, pick)
	if err != nil {
		return Face{}, err
	}
	return g.AddCounterExample(ctx, who, inference.Crop(photo, f.Box))
}

// addition is a face on its way into the gallery. The slow work on it is done before the lock is taken.
type addition struct {
	who            string // a clean name; for a counter-example or a view, an ID
	confirmed      bool
	counter, force bool
	jpeg           []byte

	model      *inference.Model // what made the next two
	template   inference.Template
	descriptor inference.Descriptor

	contradicts []string // the IDs of counter-examples that are this very picture
	outcome     Enrolled
	refusal     error
}

func prepareEnrolment(model *inference.Model, e Enrolment) *addition {
	name, err := CleanName(e.Name)
	if err != nil {
		return &addition{refusal: err}
	}
	crop, err := uprightPortrait(model, e.Photo, e.Pick)
	if err != nil {
		return &addition{refusal: err}
	}
	a := &addition{who: name, force: e.Force}
	if a.jpeg, a.refusal = encodeCrop(crop); a.refusal == nil {
		a.describe(model)
	}
	return a
}

// describe works from the crop as it is stored, so that a rebuild gives the same template.
func (a *addition) describe(model *inference.Model) {
	a.model = model
	crop, err := decodeCrop(a.jpeg)
	if err == nil {
		a.template, a.descriptor, err = model.TemplateAndDescriptor(crop)
	}
	a.refusal = err
}

// add checks additions in order and stores, in one commit, those that it does not refuse.
func (g *Gallery) add(batch []*addition) error {
	if !slices.ContainsFunc(batch, func(a *addition) bool { return a.refusal == nil }) {
		return nil
	}
	return g.change(func(s state) error {
		before := s
		s.people = s.people.clone()
		c := change{model: s.model.ID(), templates: templates{}}
		for _, a := range batch {
			if a.refusal == nil && a.model != s.model { // The model was switched meanwhile.
				a.describe(s.model)
			}
			if a.refusal == nil {
				a.outcome, a.refusal = s.add(a, &c)
			}
			if errors.Is(a.refusal, boltfile.ErrDamaged) {
				return a.refusal
			}
		}
		switch err := s.saveUnlessEmpty(c); {
		case err != nil:
			// The published index must be the newest of its line again, for the next With.
			return errors.Join(err, g.reindex(before))
		case len(s.unusable) > 0:
			return g.reindex(s)
		case len(c.crops) > 0:
			g.publish(s)
		}
		return nil
	})
}

func (s *state) saveUnlessEmpty(c change) error {
	if len(c.crops) == 0 {
		return nil
	}
	return s.save(c)
}

// add applies one addition to an unpublished state and to the change that will store it.
func (s *state) add(a *addition, c *change) (Enrolled, error) {
	p, known := s.people.named(a.who)
	switch {
	case a.counter, a.confirmed:
		var err error
		if p, err = s.people.find(a.who); err != nil {
			return Enrolled{}, err
		}
		known = true
	case !known:
		p = newPerson(a.who)
	}
	f := newFace(p.ID, a.counter, a.jpeg, now())
	own, err := s.templatesOf(p, c.templates)
	if err != nil {
		return Enrolled{}, err
	}
	a.contradicts = a.contradicted(p, own)
	if same, found := p.face(f.ID); found {
		return Enrolled{Person: p, Face: same, Duplicate: true}, nil
	}
	alike, err := a.vet(p, own, s.index)
	if err != nil && !a.force {
		return Enrolled{}, err
	}
	p = p.with(f)
	if err := s.people.admit(p); err != nil {
		return Enrolled{}, err
	}
	s.index = s.index.With(entryOf(p, f, a.template))
	c.people, c.crops = append(c.people, p), append(c.crops, storedCrop{face: f, jpeg: a.jpeg})
	c.templates[f.ID] = a.template
	return Enrolled{Person: p, Face: f.Face, NewPerson: !known, LooksLike: alike}, nil
}
