// Package visit turns one camera's frames into decisions about the people in them.
//
// A motion gate says where to search; the scout proposes faces there; tracks follow them; each look at a face is
// attributed to a visit, which sums the evidence and says at most "unknown" and then "known", or "unclear" at its end.
package visit

import (
	"slices"
	"sync"
	"time"

	"edged/gallery"
	"edged/inference"
	"edged/inference/face"
	"edged/internal/area"
	"edged/internal/event"
	"edged/internal/picture"
)

// MaxTracks is the most faces that one camera follows at a time. Further ones wait for a place.
const MaxTracks = 32

// Frames closer together than this show nothing new, so a 30 Hz camera costs no more than a 15 Hz one.
const frameSpacing = 60 * time.Millisecond

// Options are a camera's settings.
type Options struct {
	Areas      area.Set
	Strictness gallery.Strictness
}

// Outcome is a decision that is due to be reported.
type Outcome struct {
	Sighting
	Visit string
	Frame int
	At    time.Duration
	Zones []string // that the face has been in so far
	Model string
	Crop  *picture.Picture // of the best look
}

// Spent is processor time by stage.
type Spent struct{ Motion, Detect, Mesh, Describe time.Duration }

// Watcher watches one camera. It is for one goroutine.
type Watcher struct {
	options Options
	index   *gallery.Index
	motion  motion
	scout   scout
	tracks  []*track
	visits  []*visit
	busy    []*track
	group   sync.WaitGroup

	frame     picture.Frame // the last one observed
	workedAt  time.Duration
	outcomes  []Outcome
	sightings []Sighting
	spent     Spent
}

// NewWatcher returns a Watcher that has seen nothing yet.
func NewWatcher(o Options) *Watcher { return &Watcher{options: o} }

// SetOptions changes the settings from the next frame on.
func (w *Watcher) SetOptions(o Options) {
	w.options = o
	w.scout.mask(o.Areas)
}

// Spent returns the time that the last Observe took.
func (w *Watcher) Spent() Spent { return w.spent }

// Observe takes the next frame and returns the decisions that fell on it. The index may change between frames.
func (w *Watcher) Observe(ix *gallery.Index, f picture.Frame) []Outcome {
	w.outcomes, w.spent = nil, Spent{}
	if f.At < w.frame.At {
		w.endAll() // the camera started again
	}
	w.frame = f
	w.useIndex(ix)
	if f.At-w.workedAt >= frameSpacing || w.motion.bounds.Empty() {
		w.workedAt = f.At
		w.sense()
		w.followTracks(false)
		w.addTracks()
		w.markCrossings()
		w.inspectTracks()
		for _, t := range w.tracks {
			w.account(t)
		}
		w.expire()
	}
	w.frame.Picture = nil
	return w.outcomes
}

// Close ends the open visits and returns their last decisions. The Watcher can be used again.
func (w *Watcher) Close() []Outcome {
	w.outcomes = nil
	w.endAll()
	return w.outcomes
}

// Sightings returns the faces now in view. The slice is valid until the next call.
func (w *Watcher) Sightings() []Sighting {
	sightings := w.sightings[:0]
	for _, t := range w.tracks {
		switch {
		case t.sure():
			sightings = append(sightings, t.visit.latest)
		case t.inView:
			sightings = append(sightings, Sighting{t.detection.Box, t.face.Yaw, gallery.Match{Decision: event.Unclear}, "partly hidden"})
		}
	}
	w.sightings = sightings
	return sightings
}

func (w *Watcher) useIndex(ix *gallery.Index) {
	if ix == w.index {
		return
	}
	otherPack := w.index != nil && w.index.Model().ID() != ix.Model().ID()
	w.index = ix
	for _, v := range w.visits {
		if otherPack {
			v.evidence, v.recent = inference.Evidence{}, nil
		}
		w.report(v, false)
	}
}

func (w *Watcher) sense() {
	defer timed(&w.spent.Motion, time.Now())
	if resized := w.motion.update(w.frame.Picture); resized {
		w.tracks = nil
		w.scout.restart(w.motion.bounds, w.frame.At)
		w.scout.mask(w.options.Areas)
	}
	for _, t := range w.tracks {
		if w.motion.moved.touches(t.detection.Box.Rect()) {
			t.stirred, t.unfollowed = true, true
		}
	}
}

// account hands what a track saw in this frame to its visit.
func (w *Watcher) account(t *track) {
	w.spent.Detect, w.spent.Mesh = w.spent.Detect+t.spent.Detect, w.spent.Mesh+t.spent.Mesh
	w.spent.Describe, t.spent = w.spent.Describe+t.spent.Describe, Spent{}
	looks := t.looks
	t.looks = t.looks[:0]
	if !t.inView {
		t.unproven = true
		return
	}
	t.seenAt = w.frame.At
	for _, l := range looks {
		w.attribute(t, l, w.frame.At)
	}
	v, box := t.visit, t.detection.Box
	if v == nil {
		return
	}
	v.seenAt = w.frame.At
	if !t.sure() {
		return
	}
	if t.face.Certain() {
		v.certainFrames++
	}
	v.latest.Box, v.latest.Yaw = box, t.face.Yaw
	for _, z := range w.options.Areas.Zones {
		if z.Polygon.Contains(fraction(box.Centre(), w.motion.bounds)) && !slices.Contains(v.zones, z.Name) {
			v.zones = append(v.zones, z.Name)
		}
	}
	if len(looks) == 0 {
		return
	}
	v.sized(box.Size())
	if weight := looks[0].Weight * box.Size(); weight > 1.1*v.cropWeight && v.said != event.Known {
		v.crop, v.cropWeight = inference.Crop(w.frame.Picture, box), weight
	}
	w.report(v, false)
}

func (w *Watcher) masked(b face.Box) bool {
	return w.options.Areas.Masked(fraction(b.Centre(), w.motion.bounds))
}

func (w *Watcher) report(v *visit, ending bool) {
	if v.decide(w.index, w.options.Strictness, ending) != "" {
		w.outcomes = append(w.outcomes, Outcome{
			Sighting: v.latest, Visit: v.id, Frame: w.frame.Index, At: w.frame.At,
			Zones: slices.Clone(v.zones), Model: w.index.Model().ID(), Crop: v.crop,
		})
	}
}

// expire drops the tracks and ends the visits whose faces have been out of view for too long.
func (w *Watcher) expire() {
	w.tracks = slices.DeleteFunc(w.tracks, func(t *track) bool {
		return !t.inView && (t.visit == nil || w.frame.At-t.seenAt >= Linger)
	})
	w.visits = slices.DeleteFunc(w.visits, func(v *visit) bool {
		if w.frame.At-v.seenAt < Linger {
			return false
		}
		if t := w.holder(v); t != nil {
			t.visit = nil
		}
		w.report(v, true)
		return true
	})
}

func (w *Watcher) endAll() {
	for _, v := range w.visits {
		w.report(v, true)
	}
	w.tracks, w.visits, w.motion = nil, nil, motion{}
}
