package service

import (
	"context"
	"fmt"
	"io"
	"slices"

	"edged/configs"
	"edged/console/api"
	"edged/gallery"
	"edged/internal/photo"
	"edged/internal/picture"
)

// Gallery implements [api.Gallery] on an open gallery.
type Gallery struct {
	*Identifier

	store *gallery.Gallery
}

// NewGallery serves store. It holds at most photos decoded photos at a time.
func NewGallery(store *gallery.Gallery, recognition configs.Recognition, photos int) *Gallery {
	return &Gallery{Identifier: NewIdentifier(store.Index, recognition, photos), store: store}
}

// People implements [api.Gallery].
func (g *Gallery) People(context.Context) ([]api.Person, error) {
	stored := g.store.People()
	people := make([]api.Person, len(stored))
	for i, person := range stored {
		people[i] = personOf(person)
	}
	return people, nil
}

// Person implements [api.Gallery].
func (g *Gallery) Person(_ context.Context, who string) (api.Person, error) {
	person, err := g.store.Find(who)
	return personOf(person), refusal(err)
}

// Enroll implements [api.Gallery].
func (g *Gallery) Enroll(ctx context.Context, name string, photo io.Reader, o api.EnrollOptions) (api.Person, error) {
	p, release, err := g.decode(ctx, photo)
	if err != nil {
		return api.Person{}, err
	}
	defer release()
	pick, err := g.pick(p, o)
	if err != nil {
		return api.Person{}, err
	}
	enrolled, err := g.store.Enroll(ctx, gallery.Enrolment{Name: name, Photo: p, Pick: pick, Force: o.Force})
	return personOf(enrolled.Person), PhotoRefusal(err, p.Reduction)
}

// AddCounterExample implements [api.Gallery].
func (g *Gallery) AddCounterExample(ctx context.Context, who string, photo io.Reader, face int) (api.Person, error) {
	p, release, err := g.decode(ctx, photo)
	if err != nil {
		return api.Person{}, err
	}
	defer release()
	if _, err := g.store.AddCounterExamplePhoto(ctx, who, p, face); err != nil {
		return api.Person{}, PhotoRefusal(err, p.Reduction)
	}
	return g.Person(ctx, who)
}

// NotThisPerson stores a visit's crop as a counter-example.
func (g *Gallery) NotThisPerson(ctx context.Context, who string, crop *picture.Picture) (api.Person, error) {
	if _, err := g.store.AddCounterExample(ctx, who, crop); err != nil {
		return api.Person{}, orRefusal(err, api.CodeInvalid)
	}
	return g.Person(ctx, who)
}

// Rename implements [api.Gallery].
func (g *Gallery) Rename(_ context.Context, who, name string) (api.Person, error) {
	person, err := g.store.Rename(who, name)
	return personOf(person), refusal(err)
}

// Remove implements [api.Gallery].
func (g *Gallery) Remove(_ context.Context, who string) error {
	_, err := g.store.Remove(who)
	return refusal(err)
}

// Photo implements [api.Gallery].
func (g *Gallery) Photo(_ context.Context, who, photoID string) ([]byte, error) {
	if err := g.checkOwner(who, photoID); err != nil {
		return nil, err
	}
	crop, err := g.store.Crop(photoID)
	return crop, refusal(err)
}

// RemovePhoto implements [api.Gallery].
func (g *Gallery) RemovePhoto(_ context.Context, who, photoID string) error {
	if err := g.checkOwner(who, photoID); err != nil {
		return err
	}
	_, err := g.store.RemoveFace(photoID)
	return refusal(err)
}

// checkOwner keeps a mistyped ID from reaching someone else's photo.
func (g *Gallery) checkOwner(who, photoID string) error {
	person, err := g.store.Find(who)
	if err != nil {
		return refusal(err)
	}
	if !slices.ContainsFunc(slices.Concat(person.Faces, person.CounterExamples), func(f gallery.Face) bool { return f.ID == photoID }) {
		return api.Refusal(api.CodeNotFound, fmt.Errorf("%s has no photo %q", person.Name, photoID))
	}
	return nil
}

// DismissDamage implements [api.Gallery].
func (g *Gallery) DismissDamage(context.Context) error { return refusal(g.store.DismissDamage()) }

// Enrolment is one photo of a batch.
type Enrolment struct {
	Name string
	Open func() (io.ReadCloser, error)
}

// EnrollAll is Enroll for many photos, on all cores and with few writes to the disk.
// It calls done for each in order, and returns only an error that stops the whole batch.
func (g *Gallery) EnrollAll(ctx context.Context, batch []Enrolment, o api.EnrollOptions, done func(int, api.Person, error)) error {
	reductions := make([]int, len(batch))
	load := func(i int) (gallery.Enrolment, error) {
		file, err := batch[i].Open()
		if err != nil {
			return gallery.Enrolment{}, err
		}
		defer file.Close()
		p, err := photo.Decode(ctx, file)
		if err != nil {
			return gallery.Enrolment{}, err
		}
		reductions[i] = p.Reduction
		return gallery.Enrolment{Name: batch[i].Name, Photo: p, Pick: o.Face, Force: o.Force}, nil
	}
	return g.store.EnrollAll(ctx, len(batch), load, func(i int, enrolled gallery.Enrolled, err error) {
		person := personOf(enrolled.Person)
		person.LooksLike = enrolled.LooksLike
		done(i, person, PhotoRefusal(err, reductions[i]))
	})
}

func personOf(p gallery.Person) api.Person {
	return api.Person{
		ID: p.ID, Name: p.Name, Photos: photosOf(p.Faces), CounterExamples: photosOf(p.CounterExamples),
		Groups: p.Groups, Until: p.Until, Muted: p.Muted,
	}
}

func photosOf(faces []gallery.Face) []api.Photo {
	photos := make([]api.Photo, len(faces))
	for i, f := range faces {
		photos[i] = api.Photo{ID: f.ID, Added: f.Added}
	}
	return photos
}
