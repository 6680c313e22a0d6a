package history

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"edged/internal/event"
)

// A page of the daily table ends with the day that brings it to this many rows.
const dayRows = 100

// Day is when a person was first and last seen, in the visits that began on one day.
type Day struct {
	Day         time.Time // its midnight
	Person      string
	First, Last time.Time
}

// Days returns a page of the daily table, the latest day first and then in order of arrival, and the Before of the next page.
func (h *History) Days(q Query, zone *time.Location) (rows []Day, next Key, err error) {
	q.Decision, q.Stranger = event.Known, ""
	for {
		latest, _, err := h.List(q, 1)
		if err != nil || len(latest) == 0 {
			return rows, 0, err
		}
		if len(rows) >= dayRows {
			return rows, q.Before, nil
		}
		day := q
		midnight := midnightOf(latest[0].Key.Time().In(zone))
		day.From, day.Before = max(q.From, KeyAt(midnight)), latest[0].Key+1
		found, err := h.day(day, midnight)
		if err != nil {
			return nil, 0, err
		}
		rows, q.Before = append(rows, found...), max(day.From, 1)
	}
}

// midnightOf returns the start of t's day, also where a change of the clocks skips midnight.
func midnightOf(t time.Time) time.Time {
	midnight := time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, t.Location())
	if _, change := midnight.ZoneBounds(); midnight.Day() != t.Day() {
		return change
	}
	if midnight.After(t) { // It came twice.
		return midnight.Add(-time.Hour)
	}
	return midnight
}

func (h *History) day(q Query, midnight time.Time) ([]Day, error) {
	rows := map[string]Day{}
	note := func(first time.Time, last Visit) {
		row, seen := rows[last.Person]
		if !seen || first.Before(row.First) {
			row.First = first
		}
		if last.Ended().After(row.Last) {
			row.Last = last.Ended()
		}
		row.Day, row.Person = midnight, last.Person
		rows[last.Person] = row
	}
	for _, p := range h.pendingWhere(func(p *pending) bool { return q.allows(Entry{Visit: p.Visit}) }) {
		note(p.Key.Time(), p.soFar())
	}
	err := h.read(func(s *store) error {
		from, _ := h.keptFrom(s)
		return s.bucket(memberKind).ForEach(func(id, _ []byte) error {
			if q.Person != "" && q.Person != string(id) {
				return nil
			}
			theirs := q
			theirs.Person, theirs.From = string(id), max(q.From, from, 1)
			return s.ends(theirs, note)
		})
	})
	return slices.SortedFunc(maps.Values(rows), func(a, b Day) int { return cmp.Or(a.First.Compare(b.First), cmp.Compare(a.Person, b.Person)) }), err
}

// ends reads only the two ends of each run: one person's visits to one camera do not overlap.
func (s *store) ends(q Query, note func(first time.Time, last Visit)) error {
	for _, r := range s.runs(q) {
		if r.seekBefore(q.Before); r.key < q.From {
			continue
		}
		last, err := s.visit(r.key)
		if err != nil {
			return err
		}
		r.seek(q.From)
		note(r.key.Time(), last)
	}
	return nil
}
