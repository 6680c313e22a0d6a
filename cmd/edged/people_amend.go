package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"edged/console/api"
	"edged/internal/event"
	"edged/internal/names"
)

type peopleRenameCmd struct {
	Name    string `arg:"" help:"A name or an ID."`
	NewName string `arg:"" help:"The new name."`
}

func (c *peopleRenameCmd) Run(ctx context.Context, app *app) error {
	return app.replaceName(ctx, c.Name, "Renamed %s to %s", func(people api.Gallery, id string) (api.Person, error) {
		return people.Rename(ctx, id, c.NewName)
	})
}

type peopleMergeCmd struct {
	Name string `arg:"" help:"The entry that goes: a name or an ID."`
	Into string `arg:"" help:"The entry that stays, and gains the other's photos, groups and visits."`
}

func (c *peopleMergeCmd) Run(ctx context.Context, app *app) error {
	return app.replaceName(ctx, c.Name, "Merged %s into %s", func(people api.Gallery, id string) (api.Person, error) {
		return people.Merge(ctx, id, c.Into)
	})
}

// replaceName makes a change after which someone goes by another name, and tells of the rules that still have the old one.
func (a *app) replaceName(ctx context.Context, who, format string, change func(people api.Gallery, id string) (api.Person, error)) error {
	return a.withPeople(ctx, toChange, func(people api.Gallery) error {
		before, err := people.Person(ctx, who)
		if err != nil {
			return err
		}
		after, err := change(people, before.ID)
		if err != nil {
			return err
		}
		for _, rule := range a.loaded.GPIO.Rules {
			if names.Contain(rule.People, before.Name) && !names.Same(before.Name, after.Name) {
				fmt.Fprintf(a.stderr, "The GPIO rule for %s still says %s; change it in the settings.\n", rule.Pin, before.Name)
			}
		}
		return a.printf(after, format, before.Name, after.Name+traitsText(after))
	})
}

type peopleGroupCmd struct {
	Name   string   `arg:"" help:"A name or an ID."`
	Groups []string `arg:"" optional:"" sep:"none" help:"All their groups, such as family or staff."`
	None   bool     `help:"Take them out of every group."`
}

func (c *peopleGroupCmd) Run(ctx context.Context, app *app) error {
	if c.None == (len(c.Groups) > 0) {
		return errors.New("give either the person's groups or --none")
	}
	return app.amend(ctx, c.Name, api.Amendment{Groups: new(append([]string{}, c.Groups...))})
}

type peopleUntilCmd struct {
	Name string `arg:"" help:"A name or an ID."`
	Date string `arg:"" help:"Their last day, like 2027-03-31; a time in RFC 3339; or never."`
}

func (c *peopleUntilCmd) Run(ctx context.Context, app *app) error {
	err := app.amend(ctx, c.Name, api.Amendment{Until: &c.Date})
	if err == nil && c.Date != "never" && !event.ClockSynced() {
		app.warnf("no time service has set this device's clock, and until one does nobody is erased by date")
	}
	return err
}

type peopleMuteCmd struct {
	Name string `arg:"" help:"A name or an ID."`
}

func (c *peopleMuteCmd) Run(ctx context.Context, app *app) error {
	return app.amend(ctx, c.Name, api.Amendment{Muted: new(true)})
}

type peopleUnmuteCmd peopleMuteCmd

func (c *peopleUnmuteCmd) Run(ctx context.Context, app *app) error {
	return app.amend(ctx, c.Name, api.Amendment{Muted: new(false)})
}

func (a *app) amend(ctx context.Context, who string, amendment api.Amendment) error {
	return a.withPeople(ctx, toChange, func(people api.Gallery) error {
		person, err := people.Amend(ctx, who, amendment)
		if err != nil {
			return err
		}
		return a.printf(person, "%s has %s%s", person.Name, photoCounts(person), traitsText(person))
	})
}

// traitsText continues a line about a person.
func traitsText(person api.Person) (text string) {
	if len(person.Groups) > 0 {
		text += "; in " + strings.Join(person.Groups, ", ")
	}
	if person.Muted {
		text += "; muted"
	}
	if !person.Until.IsZero() {
		text += "; to be erased at " + person.Until.Local().Format(time.DateTime)
	}
	return text
}
