package main

import (
	"strings"
	"testing"

	"edged/internal/update"
	"edged/report"
)

func TestFleetRows(t *testing.T) {
	device := func(online, duplicate bool, state report.State) report.Device {
		state.ModelVersion = 3
		return report.Device{Name: "porch", Online: online, Summary: report.Summary{State: state, DuplicateID: duplicate}}
	}
	for want, d := range map[string]report.Device{
		"porch|offline|3|off|0/0|-":              device(false, false, report.State{}),
		"porch|online, duplicate id|3|off|0/0|-": device(true, true, report.State{}),
		"porch|online|3|downloading 40%|1/2|camera back: no frames": device(true, false, report.State{
			Update:  &update.Status{State: update.StateDownloading, Percent: 40},
			Cameras: []report.Camera{{Name: "front", Online: true}, {Name: "back", Problem: "no frames"}},
		}),
		"porch|online|3|failed|0/0|wrong key;  [2J disk full": device(true, false, report.State{
			Update: &update.Status{State: update.StateFailed, Error: "wrong key"}, Problems: []string{"\x1b[2J\tdisk full"},
		}),
	} {
		if got := strings.Join(fleetRow(d), "|"); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}
