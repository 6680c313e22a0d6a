package configs

import (
	"strings"
	"testing"
	"time"
)

func TestAScheduleCoversItsHoursAndNoOthers(t *testing.T) {
	for list, moments := range map[string]map[string]bool{
		"{from: 22:00, to: 7:30}":                   {"Mon 21:59": false, "Mon 22:00": true, "Sun 00:00": true, "Tue 07:29": true, "Tue 07:30": false},
		"{days: Fri-Sunday, from: 23:00, to: 1:00}": {"Fri 00:30": false, "Fri 23:00": true, "Sun 23:30": true, "Mon 00:30": true, "Mon 23:30": false},
		"{days: [sat, tues]}":                       {"Fri 23:59": false, "Sat 00:00": true, "Sat 23:59": true, "Sun 00:00": false, "Tue 12:00": true},
		"{days: mon, from: 18:00, to: 24:00}, {days: wed, from: 18:00, to: 0:00}": {"Mon 23:59": true, "Tue 00:00": false, "Wed 23:59": true, "Thu 00:00": false},
	} {
		settings, err := Load(Sources{Environ: []string{"EDGED_PAUSE=" + list}})
		if err != nil {
			t.Fatal(err)
		}
		monday := time.Date(2027, 1, 4, 0, 0, 0, 0, time.FixedZone("far from UTC", 11*3600))
		for at := monday; len(moments) > 0; at = at.Add(time.Minute) {
			moment := at.Format("Mon 15:04")
			if want, asked := moments[moment]; asked && settings.Pause.Covers(at) != want {
				t.Errorf("%s covers %s: want %v", list, moment, want)
			}
			delete(moments, moment)
		}
	}
}

func TestPausesAndWebhooksThatCannotBeRightAreRefused(t *testing.T) {
	for variable, want := range map[string]string{
		"PAUSE={from: 22:00}":                                     "given together",
		"PAUSE={from: 10pm, to: 7:00}":                            "time of day",
		"PAUSE={from: 8:00, to: 24:30}":                           "time of day",
		"PAUSE={from: 8:00, to: 08:00}":                           "whole days",
		"PAUSE={days: 'sat, sun'}":                                "brackets",
		"PAUSE={}":                                                "is empty",
		"WEBHOOKS={format: ntfy}":                                 "url is missing",
		"WEBHOOKS={url: host/hidden}":                             "must be like",
		"WEBHOOKS={url: 'https://host/', format: ntfy}":           "topic",
		"WEBHOOKS={url: 'http://host/hidden', token: Bearer x}":   "token alone",
		"WEBHOOKS={url: 'http://host', on: unknown, people: Ada}": "never match",
		"WEBHOOKS={url: 'http://host', cameras: shed}":            "no camera",
	} {
		_, err := Load(Sources{Environ: []string{"EDGED_" + variable}})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%s: got %v, want %q", variable, err, want)
		}
	}
}
