package main

import (
	"strings"
	"time"

	"edged/internal/event"
)

// printEvent prints the event of a change, if it has one.
func (a *app) printEvent(n event.News) error {
	if n.Event == nil {
		return nil
	}
	e := *n.Event
	e.Name = printedName(e.Name, e.Person)
	return a.printf(e, "%s  %s  frame %-5d %s", e.Time.Local().Format(time.TimeOnly), placeOf(e.Camera, e.Zones), e.Frame,
		verdict(strings.TrimSpace(string(e.Type)+" "+e.Name), e.Reason, e.Score, e.Box, e.Yaw))
}

func placeOf(camera string, zones []string) string {
	if len(zones) == 0 {
		return camera
	}
	return camera + " (" + strings.Join(zones, ", ") + ")"
}

// printChange gives the start of the visit's ID, by which the lines of people who are there together can be told apart.
func (a *app) printChange(n event.News) error {
	n.Name = printedName(n.Name, n.Person)
	who := strings.TrimSpace(string(n.Decision) + " " + n.Name)
	if n.Picture {
		who += ", a picture"
	}
	return a.printf(n.Change, "%s  %s  frame %-5d visit %.6s %s: %s", n.Time.Local().Format(time.TimeOnly), n.Camera, n.Frame, n.Visit,
		strings.TrimSpace(string(n.Step)+" "+n.Zone), who)
}
