package api

import (
	"context"
	"time"

	"edged/internal/picture"
)

// History is who came when.
type History interface {
	// PastVisits returns a page of visits, newest first.
	PastVisits(ctx context.Context, q HistoryQuery) (HistoryPage, error)
	// Days returns a page of the daily table, the latest day first.
	Days(ctx context.Context, q HistoryQuery) (DaysPage, error)
	// ClearHistory erases every visit.
	ClearHistory(ctx context.Context) error
}

// Recorder is the [History] of a running daemon.
type Recorder interface {
	History
	// VisitPicture returns a visit's "face" or "scene" as a JPEG.
	VisitPicture(ctx context.Context, visit, which string) ([]byte, error)
	// VisitCrop returns a visit's face as the gallery takes it.
	VisitCrop(ctx context.Context, visit string) (*picture.Picture, error)
	// Correct records that a visit shows a person or, with not, that it does not. stored may be empty.
	Correct(ctx context.Context, visit, who string, not bool, stored Stored) error
	// AddConfirmed adds a visit's crop to a person's photos, however turned or far it is.
	AddConfirmed(ctx context.Context, who string, crop *picture.Picture) (Person, error)
	// FollowGallery returns once the history has erased whoever was erased from the gallery.
	FollowGallery(ctx context.Context) error
	// Fate says into whom an ID was merged, if anyone, and whether it was erased.
	Fate(id string) (into string, erased bool)
}

// PastVisit is a visit in the history.
type PastVisit struct {
	Visit    string    `json:"visit"`
	Began    time.Time `json:"began"`
	Ended    time.Time `json:"ended"` // so far, if it is Open
	Camera   string    `json:"camera"`
	Zones    []string  `json:"zones"`
	Decision string    `json:"decision"`
	// Name is empty unless the decision is "known", and for someone whom a damaged gallery has lost.
	Name string `json:"name"`
	// Candidate names whom a face without a name resembles. Person is the ID of either, and Photo that of their first photo.
	Candidate string `json:"candidate,omitempty"`
	Person    string `json:"person,omitempty"`
	Photo     string `json:"photo,omitempty"`
	Reason    string `json:"reason,omitempty"`
	Picture   bool   `json:"picture,omitempty"`
	Open      bool   `json:"open,omitempty"`
	// Corrected means that the decision is the owner's.
	Corrected bool   `json:"corrected,omitempty"`
	Stored    Stored `json:"stored,omitempty"`
	// Face and Scene say which pictures are kept. A Recent visit has its face in memory.
	Face   bool `json:"face,omitempty"`
	Scene  bool `json:"scene,omitempty"`
	Recent bool `json:"recent,omitempty"`
	// Stranger is shared by the visits of one stranger. This was their Nth within a week.
	Stranger string `json:"stranger,omitempty"`
	Nth      int    `json:"nth,omitempty"`
}

// HistoryPage is a page of visits.
type HistoryPage struct {
	Visits []PastVisit `json:"visits"`
	// Next is the After of the following page, if there is one.
	Next string `json:"next,omitempty"`
	// These say how long new visits and their pictures are kept.
	KeepSeconds         int64 `json:"keep_seconds"`
	KeepPicturesSeconds int64 `json:"keep_pictures_seconds"`
}

// Day is when a person was first and last seen on one day.
type Day struct {
	Day       string    `json:"day"`
	Name      string    `json:"name"`
	Person    string    `json:"person"`
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
}

// DaysPage is a page of whole days.
type DaysPage struct {
	Days []Day  `json:"days"`
	Next string `json:"next,omitempty"`
}

// EachVisit calls use for every visit of a query, and holds one page at a time.
func EachVisit(ctx context.Context, h History, q HistoryQuery, use func(PastVisit) error) error {
	q.Limit = MaxHistoryPage
	return eachOf(q, use, func(q HistoryQuery) ([]PastVisit, string, error) {
		page, err := h.PastVisits(ctx, q)
		return page.Visits, page.Next, err
	})
}

// EachDay is EachVisit for the daily table.
func EachDay(ctx context.Context, h History, q HistoryQuery, use func(Day) error) error {
	return eachOf(q, use, func(q HistoryQuery) ([]Day, string, error) {
		page, err := h.Days(ctx, q)
		return page.Days, page.Next, err
	})
}

func eachOf[T any](q HistoryQuery, use func(T) error, fetch func(HistoryQuery) ([]T, string, error)) error {
	for {
		items, next, err := fetch(q)
		for i := 0; i < len(items) && err == nil; i++ {
			err = use(items[i])
		}
		if q.After = next; err != nil || next == "" {
			return err
		}
	}
}
