package api

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"
	_ "time/tzdata" // A phone may name a time zone that the device's system lacks.

	"edged/configs"
	"edged/internal/event"
)

// A page of the history has this many visits.
const (
	DefaultHistoryPage = 50
	MaxHistoryPage     = 1000
)

// HistoryQuery picks visits. Its zero value picks all.
type HistoryQuery struct {
	// Since and Until bound when a visit began. Until is not included.
	Since, Until time.Time
	// Person is an ID or a name.
	Person, Camera, Zone, Decision, Stranger string
	// After is a page's Next.
	After string
	Limit int
	// TimeZone is the one whose days are meant. Nil means the device's.
	TimeZone *time.Location
}

func (q *HistoryQuery) texts() map[string]*string {
	return map[string]*string{"person": &q.Person, "camera": &q.Camera, "zone": &q.Zone, "decision": &q.Decision, "stranger": &q.Stranger, "after": &q.After}
}

// Location returns the query's time zone.
func (q HistoryQuery) Location() *time.Location { return cmp.Or(q.TimeZone, time.Local) }

// Values returns the query as [ParseHistoryQuery] reads it.
func (q HistoryQuery) Values() url.Values {
	values := url.Values{}
	for name, text := range q.texts() {
		values.Set(name, *text)
	}
	for name, t := range map[string]time.Time{"since": q.Since, "until": q.Until} {
		if !t.IsZero() {
			values.Set(name, t.UTC().Format(time.RFC3339Nano))
		}
	}
	if q.Limit > 0 {
		values.Set("limit", strconv.Itoa(q.Limit))
	}
	if q.TimeZone != nil {
		values.Set("tz", q.TimeZone.String())
	}
	return values
}

// ParseHistoryQuery refuses a misspelt filter, which would otherwise pick everything. An empty value counts as none.
func ParseHistoryQuery(values url.Values) (q HistoryQuery, err error) {
	if name := values.Get("tz"); name != "" {
		if q.TimeZone, err = time.LoadLocation(name); err != nil {
			return q, invalidQuery("tz must name a time zone, such as Europe/Oslo, not %q", name)
		}
	}
	for name := range values {
		switch text := values.Get(name); {
		case text == "", name == "tz":
		case q.texts()[name] != nil:
			*q.texts()[name] = text
		case name == "since":
			q.Since, err = parseMoment(name, text, q.Location(), 0)
		case name == "until":
			q.Until, err = parseMoment(name, text, q.Location(), 1)
		case name == "limit":
			if q.Limit, _ = strconv.Atoi(text); q.Limit < 1 || q.Limit > MaxHistoryPage {
				err = invalidQuery("limit must be from 1 to %d, not %q", MaxHistoryPage, text)
			}
		default:
			err = invalidQuery("the history has no filter called %q", name)
		}
		if err != nil {
			return q, err
		}
	}
	if q.Decision != "" && !slices.Contains(event.Decisions(), event.Decision(q.Decision)) {
		return q, invalidQuery("decision must be known, unknown or unclear, not %q", q.Decision)
	}
	return q, nil
}

// parseMoment takes an age, a time or a date, which stands for its start and some days more.
func parseMoment(name, text string, zone *time.Location, daysMore int) (time.Time, error) {
	if age, err := configs.ParseDuration(text); err == nil && age >= 0 {
		return time.Now().Add(-age), nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, zone); err == nil {
		return day.AddDate(0, 0, daysMore), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, invalidQuery("%s must be an age such as 7d or 12h, a date such as 2027-01-31, or a date and time, not %q", name, text)
}

func invalidQuery(format string, a ...any) error {
	return Refusal(CodeInvalid, fmt.Errorf(format, a...))
}
