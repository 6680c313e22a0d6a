package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"edged/console/api"
	"edged/daemon/service"
	"edged/gallery"
	"edged/internal/photo"
)

type enrollCmd struct {
	Name   string   `arg:"" optional:"" help:"The person's name. An enrolled name gains the photos."`
	Photos []string `arg:"" optional:"" name:"photo" help:"Frontal photos, or folders of them. One is enough."`

	From  string `placeholder:"FOLDER" help:"Enrol each FOLDER/Name.jpg and FOLDER/Name/*.jpg."`
	Face  uint8  `placeholder:"N" help:"In a group photo, the Nth face from the left."`
	Force bool   `help:"Enrol a poor photo, or a face that resembles someone else or not this person."`
}

// Validate is called by the parser.
func (c *enrollCmd) Validate() error {
	switch {
	case c.From != "" && c.Name != "":
		return errors.New("give a name and photos, or --from, not both")
	case c.From != "" && c.Face != 0:
		return errors.New("--face picks a face in one photo, so it does not go with --from")
	case c.From == "" && len(c.Photos) == 0:
		return errors.New("give a name and a photo, or --from FOLDER")
	}
	return nil
}

// portrait is a photo and whom it shows.
type portrait struct{ name, path string }

func (c *enrollCmd) Run(ctx context.Context, app *app) error {
	portraits, err := c.portraits(app)
	if err != nil {
		return err
	}
	batch := make([]service.Enrolment, len(portraits))
	for i, p := range portraits {
		batch[i] = service.Enrolment{Name: p.name, Open: func() (io.ReadCloser, error) { return app.openFile(p.path) }}
	}
	refused, progress := failures{app: app, total: len(batch)}, app.progress("Enrolling")
	var printing error
	done := func(i int, person api.Person, err error) {
		if path := portraits[i].path; err != nil {
			refused.add(path, err)
		} else if printing == nil {
			result := struct {
				File string `json:"file"`
				api.Person
			}{path, person}
			printing = app.printf(result, "Enrolled %s from %s (%s)", person.Name, oneLine(path), counted(len(person.Photos), "photo", "photos"))
			if person.LooksLike != "" {
				app.warnf("%s looks like %s; where the two cannot be told apart, both are unclear", person.Name, person.LooksLike)
			}
		}
		progress(i+1, len(batch))
	}
	err = app.withPeople(ctx, toAddFaces, func(people api.Gallery) error {
		return enrollAll(ctx, people, batch, api.EnrollOptions{Face: int(c.Face), Force: c.Force}, done)
	})
	return cmp.Or(err, printing, refused.err())
}

func (c *enrollCmd) portraits(app *app) ([]portrait, error) {
	if c.From != "" {
		return listPortraits(c.From, func(path, why string) { fmt.Fprintf(app.stderr, "Skipped %s: %s.\n", oneLine(path), why) })
	}
	if _, err := os.Stat(c.Name); err == nil && photo.HasPhotoName(c.Name) {
		return nil, fmt.Errorf("%s is a photo; the person's name comes first: edged enroll NAME PHOTO", c.Name)
	}
	if _, err := gallery.CleanName(c.Name); err != nil {
		return nil, err
	}
	// `enroll Ada Lovelace ada.jpg` must not enrol her as Ada, so a missing file stops everything.
	for _, path := range c.Photos {
		if _, err := os.Stat(path); err != nil && !photo.HasPhotoName(path) {
			return nil, fmt.Errorf("there is no photo %q; put a name of several words in quotes", path)
		}
	}
	paths, err := expandFolders(c.Photos)
	portraits := make([]portrait, len(paths))
	for i, path := range paths {
		portraits[i] = portrait{c.Name, path}
	}
	return portraits, err
}

// enrollAll uses every core when it has the gallery to itself. A daemon gets one photo at a time,
// which leaves its other cores to the cameras.
func enrollAll(ctx context.Context, people api.Gallery, batch []service.Enrolment, o api.EnrollOptions, done func(int, api.Person, error)) error {
	if local, ok := people.(*service.Gallery); ok {
		return local.EnrollAll(ctx, batch, o, done)
	}
	for i, e := range batch {
		photo, err := e.Open()
		if err != nil {
			done(i, api.Person{}, err)
			continue
		}
		person, err := people.Enroll(ctx, e.Name, photo, o)
		_ = photo.Close() // it was only read
		if err != nil && api.CodeOf(err) == api.CodeInternal {
			return err
		}
		done(i, person, err)
	}
	return nil
}
