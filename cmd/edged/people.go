package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"edged/console/api"
)

type peopleCmd struct {
	List           peopleListCmd           `cmd:"" default:"1" help:"List everyone."`
	Show           peopleShowCmd           `cmd:"" help:"List one person's photos and counter-examples."`
	Rename         peopleRenameCmd         `cmd:"" help:"Give a person another name."`
	Group          peopleGroupCmd          `cmd:"" help:"Set a person's groups, which events carry and rules select."`
	Until          peopleUntilCmd          `cmd:"" help:"Set the date after which a person is erased."`
	Mute           peopleMuteCmd           `cmd:"" help:"Keep a person from setting off pins and notifications."`
	Unmute         peopleUnmuteCmd         `cmd:"" help:"Let a muted person set them off again."`
	Merge          peopleMergeCmd          `cmd:"" help:"Make two entries one person."`
	Remove         peopleRemoveCmd         `cmd:"" help:"Erase a person and all their photos."`
	CounterExample peopleCounterExampleCmd `cmd:"" help:"Record that a face is not this person, to stop a repeated mistake."`
	RemovePhoto    peopleRemovePhotoCmd    `cmd:"" help:"Erase one photo or counter-example."`
	Export         peopleExportCmd         `cmd:"" help:"Write a backup of everyone."`
	Import         peopleImportCmd         `cmd:"" help:"Add the people of a backup."`
	DismissDamage  peopleDismissDamageCmd  `cmd:"" help:"Accept a gallery as it was recovered, so that strangers are reported again."`
}

type peopleListCmd struct{}

func (*peopleListCmd) Run(ctx context.Context, app *app) error {
	return app.withPeople(ctx, toRead, func(people api.Gallery) error {
		everyone, err := people.People(ctx)
		if err != nil {
			return err
		}
		if len(everyone) == 0 {
			fmt.Fprintln(app.stderr, nobodyEnrolled)
		}
		for _, person := range everyone {
			if err := app.printf(person, "%-24s  %s", person.Name, photoCounts(person)+traitsText(person)); err != nil {
				return err
			}
		}
		return nil
	})
}

const nobodyEnrolled = "Nobody is enrolled yet. Add someone with: edged enroll NAME PHOTO"

func photoCounts(person api.Person) string {
	text := counted(len(person.Photos), "photo", "photos")
	if n := len(person.CounterExamples); n > 0 {
		text += ", " + counted(n, "counter-example", "counter-examples")
	}
	return text
}

type peopleShowCmd struct {
	Name string `arg:"" help:"A name or an ID."`
}

func (c *peopleShowCmd) Run(ctx context.Context, app *app) error {
	return app.withPeople(ctx, toRead, func(people api.Gallery) error {
		person, err := people.Person(ctx, c.Name)
		if err != nil {
			return err
		}
		return app.printf(person, "%s (ID %s)%s%s%s", person.Name, person.ID, traitsText(person),
			photoLines("photo", person.Photos), photoLines("counter-example", person.CounterExamples))
	})
}

func photoLines(kind string, photos []api.Photo) string {
	var lines strings.Builder
	for _, photo := range photos {
		fmt.Fprintf(&lines, "\n  %s  %s  %s", photo.ID, photo.Added.Local().Format(time.DateTime), kind)
	}
	return lines.String()
}

type peopleCounterExampleCmd struct {
	Name  string `arg:"" help:"The person whom the face was taken for."`
	Photo string `arg:"" help:"A photo of the other face. It may be small or turned."`
	Face  uint8  `placeholder:"N" help:"In a group photo, the Nth face from the left."`
}

func (c *peopleCounterExampleCmd) Run(ctx context.Context, app *app) error {
	return app.withPeople(ctx, toAddFaces, func(people api.Gallery) error {
		person, err := withFile(app, c.Photo, func(photo io.Reader) (api.Person, error) {
			return people.AddCounterExample(ctx, c.Name, photo, int(c.Face))
		})
		if err != nil {
			return fmt.Errorf("%s: %w", c.Photo, withAdvice(err))
		}
		return app.printf(person, "Recorded that %s is not %s (%s)", oneLine(c.Photo), person.Name, photoCounts(person))
	})
}

type peopleRemovePhotoCmd struct {
	Name string `arg:"" help:"A name or an ID."`
	ID   string `arg:"" help:"The photo's ID, from 'edged people show'."`
}

func (c *peopleRemovePhotoCmd) Run(ctx context.Context, app *app) error {
	return app.withPeople(ctx, toChange, func(people api.Gallery) error {
		if err := people.RemovePhoto(ctx, c.Name, c.ID); err != nil {
			return err
		}
		person, err := people.Person(ctx, c.Name)
		if err != nil {
			return err
		}
		return app.printf(person, "Erased it; %s now has %s", person.Name, photoCounts(person))
	})
}

type peopleDismissDamageCmd struct{}

func (*peopleDismissDamageCmd) Run(ctx context.Context, app *app) error {
	return app.withPeople(ctx, toChange, func(people api.Gallery) error {
		if err := people.DismissDamage(ctx); err != nil {
			return err
		}
		return app.printf(struct{}{}, "The gallery counts as complete")
	})
}
