package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"edged/console/api"
	"edged/gallery"
	"edged/history"
	"edged/internal/event"
	"edged/internal/picture"
)

// History implements [api.Recorder].
type History struct {
	visits *history.History
	people *gallery.Gallery
}

// NewHistory serves visits, under the names that people have now.
func NewHistory(visits *history.History, people *gallery.Gallery) History {
	return History{visits, people}
}

// cursorBase makes a page's Next short.
const cursorBase = 36

func cursorOf(next history.Key) string {
	if next == 0 {
		return ""
	}
	return strconv.FormatUint(uint64(next), cursorBase)
}

func (h History) query(q api.HistoryQuery) (history.Query, error) {
	query := history.Query{From: history.KeyAt(q.Since), Camera: q.Camera, Zone: q.Zone, Decision: event.Decision(q.Decision), Stranger: q.Stranger}
	if !q.Until.IsZero() {
		query.Before = max(history.KeyAt(q.Until), 1)
	}
	if q.After != "" {
		after, err := strconv.ParseUint(q.After, cursorBase, 64)
		if err != nil || after == 0 {
			return query, api.Refusal(api.CodeInvalid, fmt.Errorf("after must be the next of an earlier page, not %q", q.After))
		}
		query.Before = min(history.Key(after), cmp.Or(query.Before, history.Key(after)))
	}
	if q.Person == "" {
		return query, nil
	}
	person, err := h.people.Find(q.Person)
	query.Person = person.ID
	return query, refusal(err)
}

// PastVisits implements [api.History].
func (h History) PastVisits(ctx context.Context, q api.HistoryQuery) (api.HistoryPage, error) {
	query, err := h.query(q)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return api.HistoryPage{}, err
	}
	entries, next, err := h.visits.List(query, cmp.Or(q.Limit, api.DefaultHistoryPage))
	keeping := h.visits.Recording()
	page := api.HistoryPage{
		Visits: make([]api.PastVisit, len(entries)), Next: cursorOf(next),
		KeepSeconds: int64(keeping.Keep / time.Second), KeepPicturesSeconds: int64(keeping.KeepPictures / time.Second),
	}
	for i, e := range entries {
		page.Visits[i] = h.pastVisit(e)
	}
	return page, err
}

func (h History) pastVisit(e history.Entry) api.PastVisit {
	v := api.PastVisit{
		Visit: e.ID, Began: e.Key.Time(), Ended: e.Ended(), Camera: e.Camera, Zones: append([]string{}, e.Zones...), Decision: string(e.Decision),
		Reason: e.Reason, Picture: e.Picture, Open: e.Open, Corrected: e.Corrected, Stored: api.Stored(e.Stored),
	}
	who, name := e.Person, &v.Name
	if l := e.Look; l != nil {
		v.Face, v.Scene, v.Stranger, v.Nth = true, l.HasScene, l.Stranger, l.Nth
		if who == "" {
			who, name = l.Resembles, &v.Candidate
		}
	}
	if who == "" {
		return v
	}
	if person, err := h.people.Find(who); err == nil {
		if *name, v.Person = person.Name, person.ID; len(person.Faces) > 0 {
			v.Photo = person.Faces[0].ID
		}
	}
	return v
}

// Days implements [api.History].
func (h History) Days(ctx context.Context, q api.HistoryQuery) (api.DaysPage, error) {
	query, err := h.query(q)
	if q.Stranger != "" || q.Decision != "" && q.Decision != string(event.Known) {
		err = api.Refusal(api.CodeInvalid, errors.New("the daily table has only known people"))
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return api.DaysPage{}, err
	}
	rows, next, err := h.visits.Days(query, q.Location())
	page := api.DaysPage{Days: make([]api.Day, len(rows)), Next: cursorOf(next)}
	for i, row := range rows {
		person, _ := h.people.Find(row.Person) // Whom damage took has no name.
		page.Days[i] = api.Day{Day: row.Day.Format(time.DateOnly), Name: person.Name, Person: row.Person, FirstSeen: row.First, LastSeen: row.Last}
	}
	return page, err
}

// ClearHistory implements [api.History].
func (h History) ClearHistory(context.Context) error { return h.visits.Clear() }

// VisitPicture implements [api.Recorder].
func (h History) VisitPicture(_ context.Context, visit, which string) ([]byte, error) {
	jpeg, err := h.visits.Picture(visit, history.Picture(which))
	return jpeg, historyRefusal(err)
}

// VisitCrop implements [api.Recorder].
func (h History) VisitCrop(ctx context.Context, visit string) (*picture.Picture, error) {
	jpeg, err := h.VisitPicture(ctx, visit, string(history.Face))
	if err != nil {
		return nil, err
	}
	return history.DecodeFace(jpeg)
}

// Correct implements [api.Recorder].
func (h History) Correct(_ context.Context, visit, who string, not bool, stored api.Stored) error {
	return historyRefusal(h.visits.Correct(visit, history.Correction{Person: who, Not: not, Stored: string(stored)}))
}

// AddConfirmed implements [api.Recorder].
func (h History) AddConfirmed(ctx context.Context, who string, crop *picture.Picture) (api.Person, error) {
	person, err := h.people.AddConfirmed(ctx, who, crop)
	return personOf(person), orRefusal(err, api.CodeConflict)
}

// FollowGallery implements [api.Recorder].
func (h History) FollowGallery(context.Context) error {
	if err := h.visits.FollowGallery(); err != nil {
		return fmt.Errorf("the gallery is changed, but the history could not follow yet: %w", err)
	}
	return nil
}

// Fate implements [api.Recorder].
func (h History) Fate(id string) (into string, erased bool) { return h.people.Fate(id) }

func historyRefusal(err error) error {
	if errors.Is(err, history.ErrNotFound) {
		return api.Refusal(api.CodeNotFound, err)
	}
	return refusal(err)
}
