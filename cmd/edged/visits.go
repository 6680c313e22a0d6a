package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"edged/console/api"
)

type visitsCmd struct {
	Since    string `placeholder:"WHEN" help:"Only from then on: an age such as 7d or 12h, a date, or a date and time."`
	Until    string `placeholder:"WHEN" help:"Only up to then. A date includes its day."`
	Person   string `placeholder:"NAME" help:"Only this person's."`
	Camera   string `placeholder:"NAME" help:"Only at this camera."`
	Zone     string `placeholder:"NAME" help:"Only those that entered this zone."`
	Decision string `placeholder:"WORD" help:"Only known, unknown or unclear ones."`
	Daily    bool   `help:"Print when each person was first and last seen, day by day."`
	CSV      bool   `name:"csv" help:"Print a table for a spreadsheet."`
	Clear    bool   `help:"Erase the whole history. It asks first."`
	Yes      bool   `short:"y" help:"Do not ask."`
}

func (c *visitsCmd) Run(ctx context.Context, app *app) error {
	if c.Clear {
		return c.clear(ctx, app)
	}
	if c.CSV && app.JSON {
		return errors.New("give either --csv or --json, not both")
	}
	q, err := api.ParseHistoryQuery(url.Values{
		"since": {c.Since}, "until": {c.Until}, "person": {c.Person}, "camera": {c.Camera}, "zone": {c.Zone}, "decision": {c.Decision},
	})
	if err != nil {
		return err
	}
	if zone, err := time.LoadLocation(os.Getenv("TZ")); err == nil && os.Getenv("TZ") != "" {
		q.TimeZone = zone // A daemon does not share this variable.
	}
	out := bufio.NewWriter(app.stdout)
	app.stdout = out
	return errors.Join(app.withHistory(ctx, toRead, func(h api.History) error { return c.print(ctx, app, h, q) }), out.Flush())
}

func (c *visitsCmd) print(ctx context.Context, app *app, h api.History, q api.HistoryQuery) (err error) {
	lastDay := ""
	line := func(value any, day time.Time, format string, a ...any) error {
		heading := day.Local().Format("Monday 2006-01-02")
		if heading != lastDay {
			format = heading + "\n" + format
		}
		lastDay = heading
		return app.printf(value, format, a...)
	}
	switch {
	case c.CSV && c.Daily:
		return api.WriteDaysCSV(ctx, app.stdout, h, q)
	case c.CSV:
		return api.WriteVisitsCSV(ctx, app.stdout, h, q)
	case c.Daily:
		err = api.EachDay(ctx, h, q, func(d api.Day) error {
			return line(d, d.FirstSeen, "  %s to %s  %s", clockTime(d.FirstSeen), clockTime(d.LastSeen), d.Name)
		})
	default:
		err = api.EachVisit(ctx, h, q, func(v api.PastVisit) error {
			return line(v, v.Began, "  %s  %-7s  %-24s  %s", clockTime(v.Began), stayOf(v), visitorOf(v), placeOf(v.Camera, v.Zones))
		})
	}
	if err == nil && lastDay == "" {
		fmt.Fprintln(app.stderr, "No visits were found.")
	}
	return err
}

func clockTime(t time.Time) string { return t.Local().Format(time.TimeOnly) }

func stayOf(v api.PastVisit) string {
	if v.Open {
		return "here"
	}
	return v.Ended.Sub(v.Began).Round(time.Second).String()
}

func visitorOf(v api.PastVisit) string {
	switch {
	case v.Picture && !v.Corrected:
		return "a picture"
	case v.Nth > 1:
		return fmt.Sprintf("%s, %d in a week", v.Decision, v.Nth)
	}
	return strings.TrimSpace(v.Decision + " " + v.Name)
}

func (c *visitsCmd) clear(ctx context.Context, app *app) error {
	if *c != (visitsCmd{Clear: true, Yes: c.Yes}) {
		return errors.New("--clear erases the whole history, and takes no filter; nothing was erased")
	}
	if !c.Yes {
		if !term.IsTerminal(int(os.Stdin.Fd())) {
			return errors.New("--clear asks first; without a terminal, add --yes")
		}
		if err := app.askToGoOn(ctx, "Every visit and its pictures will be erased for good."); err != nil {
			return err
		}
	}
	return app.withHistory(ctx, toChange, func(h api.History) error {
		if err := h.ClearHistory(ctx); err != nil {
			return err
		}
		return app.printf(struct{}{}, "Erased the history")
	})
}
