package monitor

import (
	"errors"
	"slices"
	"sync"
	"time"

	"edged/console/api"
	"edged/gallery"
	"edged/internal/event"
	"edged/internal/picture"
)

const (
	// VisitLife is how long a visit is remembered at most.
	VisitLife = 24 * time.Hour
	// maxVisitPixels bounds the crops of all visits together, at three bytes a pixel or less.
	maxVisitPixels = 8 << 20
	cropQuality    = 88
)

// Visits are the recent visits, with a picture of each. They are never written to disk.
type Visits struct {
	index func() *gallery.Index
	limit int
	// drawing lets a page full of new visits take only one core from recognition.
	drawing sync.Mutex

	mu     sync.Mutex
	recent []*Visit // newest first
}

// Visit is one remembered visit. It never changes.
type Visit struct {
	// Summary names nobody. Its Person is looked up when it is shown, so a new name or a removal
	// shows at once.
	Summary api.Visit
	// EnrolledAs is the ID of the person whose photo the crop has become, if any.
	EnrolledAs string
	Crop       *picture.Picture
	// Face and Frontal return the crop and its LKNR frontal view as JPEGs.
	Face, Frontal func() ([]byte, error)

	// recorded is on the monotonic clock, which a Pi's first time sync does not move.
	recorded time.Time
}

func (v *Visits) add(n event.News) {
	e, crop := n.Event, n.Crop
	if v.limit == 0 || crop == nil {
		return
	}
	face := api.Face{Box: e.Box, Yaw: e.Yaw, Decision: string(e.Type), Score: e.Score, Reason: e.Reason, Picture: e.Picture}
	added := &Visit{
		Summary:  api.Visit{ID: e.Visit, Time: e.Time, Camera: e.Camera, Zones: e.Zones, Face: face, Person: n.Candidate},
		Crop:     crop,
		Face:     sync.OnceValues(func() ([]byte, error) { return crop.JPEG(cropQuality) }),
		Frontal:  sync.OnceValues(func() ([]byte, error) { return v.drawFrontal(crop) }),
		recorded: time.Now(),
	}

	v.mu.Lock()
	defer v.mu.Unlock()
	earlier := slices.DeleteFunc(v.recent, func(old *Visit) bool { return old.Summary.ID == e.Visit })
	v.recent = slices.Insert(earlier, 0, added)
	pixels := 0
	for i, kept := range v.recent {
		pixels += kept.Crop.W * kept.Crop.H
		if i == v.limit || i > 0 && pixels > maxVisitPixels {
			v.recent = slices.Delete(v.recent, i, len(v.recent))
			break
		}
	}
}

func (v *Visits) setZones(id string, zones []string) {
	v.alter(func(kept *Visit) bool { return kept.Summary.ID == id }, func(altered *Visit) { altered.Summary.Zones = zones })
}

// alter replaces the first visit that matches by a changed copy.
func (v *Visits) alter(match func(*Visit) bool, change func(*Visit)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if i := slices.IndexFunc(v.recent, match); i >= 0 {
		altered := *v.recent[i]
		change(&altered)
		v.recent[i] = &altered
	}
}

func (v *Visits) drawFrontal(crop *picture.Picture) ([]byte, error) {
	v.drawing.Lock()
	defer v.drawing.Unlock()
	index := v.index()
	if index == nil {
		return nil, errors.New("no model is loaded")
	}
	frontal, err := index.Model().FrontalizeCrop(crop)
	if err != nil {
		return nil, err
	}
	return frontal.JPEG(cropQuality)
}

// List returns the visits, newest first.
func (v *Visits) List() []*Visit {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.recent)
}

// Find returns a visit, or nil.
func (v *Visits) Find(id string) *Visit {
	for _, kept := range v.List() {
		if kept.Summary.ID == id {
			return kept
		}
	}
	return nil
}

// MarkStored notes that a visit's crop went into the gallery, under a person's ID.
func (v *Visits) MarkStored(stored *Visit, as api.Stored, person string) {
	v.alter(func(kept *Visit) bool { return kept.Crop == stored.Crop }, func(marked *Visit) {
		if marked.Summary.Stored = as; as == api.StoredAsPhoto {
			marked.EnrolledAs = person
		}
	})
}

// Forget drops the visits that match.
func (v *Visits) Forget(match func(*Visit) bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.recent = slices.DeleteFunc(v.recent, match)
}

// Expire drops the visits older than [VisitLife].
func (v *Visits) Expire(now time.Time) {
	v.Forget(func(old *Visit) bool { return now.Sub(old.recorded) >= VisitLife })
}
