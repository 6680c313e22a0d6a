package main

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"edged/console/api"
	"edged/console/client"
)

type peopleRemoveCmd struct {
	Name string `arg:"" help:"A name or an ID."`
}

// removal is what `people remove` prints.
type removal struct {
	api.Person
	// Confirmed and Unconfirmed name the fleet's devices.
	Confirmed    []string `json:"confirmed,omitempty"`
	Unconfirmed  []string `json:"unconfirmed,omitempty"`
	FleetProblem string   `json:"fleet_problem,omitempty"`
}

func (c *peopleRemoveCmd) Run(ctx context.Context, app *app) error {
	return app.withPeople(ctx, toChange, func(people api.Gallery) error {
		person, err := people.Person(ctx, c.Name)
		if api.CodeOf(err) == api.CodeNotFound {
			person.Name = c.Name // a damaged file that was set aside may still hold them
		} else if err != nil {
			return err
		}
		if err := people.Remove(ctx, cmp.Or(person.ID, c.Name)); err != nil {
			return err
		}
		done := removal{Person: person}
		receipts := done.noteReceipts(awaitReceipts(ctx, app, people))
		return app.printf(done, "Erased %s and %s%s", person.Name, photoCounts(person), receipts)
	})
}

// awaitReceipts gives the devices that are online a moment to confirm.
func awaitReceipts(ctx context.Context, app *app, people api.Gallery) api.Fleet {
	const patience = 5 * time.Second
	keyed := app.loaded.Fleet.KeyFile != ""
	daemon, running := people.(*client.Client)
	if !running && keyed {
		return api.Fleet{Problem: "the daemon is not running, so the other devices are told only when it starts"}
	}
	awaited := func(d api.FleetDevice) bool { return d.Online && d.Shares && !d.Confirmed }
	for deadline := time.Now().Add(patience); running; time.Sleep(50 * time.Millisecond) {
		fleet, err := daemon.Fleet(ctx)
		if keyed && len(fleet.Devices) == 0 && fleet.Problem == "" {
			fleet.Problem = "the daemon does not say that it is part of the fleet; see edged doctor"
		}
		if err != nil || !slices.ContainsFunc(fleet.Devices, awaited) || time.Now().After(deadline) {
			return fleet
		}
	}
	return api.Fleet{}
}

// noteReceipts also returns them as lines of text.
func (r *removal) noteReceipts(fleet api.Fleet) (text string) {
	var waiting []string
	for _, d := range fleet.Devices {
		if d.Confirmed {
			r.Confirmed = append(r.Confirmed, d.Device)
			continue
		}
		r.Unconfirmed, waiting = append(r.Unconfirmed, d.Device), append(waiting, d.Device+" ("+whyUnconfirmed(d)+")")
	}
	if len(r.Confirmed) > 0 {
		text += "\nConfirmed by: " + strings.Join(r.Confirmed, ", ")
	}
	if len(waiting) > 0 {
		text += "\nNot yet confirmed by: " + strings.Join(waiting, ", ") + "\nFollow it with: edged fleet"
	}
	if r.FleetProblem = fleet.Problem; fleet.Problem != "" {
		text += "\nBut " + fleet.Problem
	}
	return text
}

func whyUnconfirmed(d api.FleetDevice) string {
	switch {
	case !d.Shares:
		return "does not share the gallery"
	case !d.Online:
		return "offline since " + d.LastContact.Local().Format(time.DateTime)
	}
	return cmp.Or(oneLine(d.Problem), "no answer so far")
}
