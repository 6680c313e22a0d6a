package service

import (
	"context"
	"fmt"
	"time"

	"edged/console/api"
	"edged/gallery"
)

// Amend implements [api.Gallery].
func (g *Gallery) Amend(_ context.Context, who string, a api.Amendment) (api.Person, error) {
	amendment := gallery.Amendment{Name: a.Name, Groups: a.Groups, Muted: a.Muted}
	if a.Until != nil {
		until, err := parseEnd(*a.Until)
		if err != nil {
			return api.Person{}, api.Refusal(api.CodeInvalid, err)
		}
		amendment.Until = &until
	}
	person, err := g.store.Amend(who, amendment)
	return personOf(person), refusal(err)
}

// parseEnd takes a date for its last second, since "until Friday" includes Friday.
func parseEnd(text string) (time.Time, error) {
	if text == "never" {
		return time.Time{}, nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return time.Date(day.Year(), day.Month(), day.Day(), 23, 59, 59, 0, time.Local), nil
	}
	if moment, err := time.Parse(time.RFC3339, text); err == nil && !moment.IsZero() {
		return moment, nil
	}
	return time.Time{}, fmt.Errorf("%.40q is not a date like 2027-03-31, a time like 2027-03-31T18:00:00+02:00, or never", text)
}

// Merge implements [api.Gallery].
func (g *Gallery) Merge(_ context.Context, who, into string) (api.Person, error) {
	person, err := g.store.Merge(who, into)
	return personOf(person), refusal(err)
}
