package visit

import (
	"slices"
	"time"

	"edged/inference"
	"edged/inference/face"
	"edged/internal/picture"
)

// followTracks follows the faces that may have moved: all of them, or those that are due. One that stands still
// stays tracked at no cost.
func (w *Watcher) followTracks(all bool) {
	w.busy = w.busy[:0]
	for _, t := range w.tracks {
		if t.unfollowed && (all || t.due(w.frame.At)) || w.frame.At-t.followedAt >= stillCheck {
			w.busy = append(w.busy, t)
		}
	}
	w.eachBusy((*track).follow)
}

// addTracks starts a track on each new face.
func (w *Watcher) addTracks() {
	for _, t := range w.tracks {
		if t.inView {
			// A followed face explains its own movement.
			w.motion.moved.set(t.detection.Box.Rect().Inset(blockSide/2), false)
		}
	}
	began := time.Now()
	proposals := w.scout.search(w.index.Model(), w.frame.Picture, w.frame.At, &w.motion.moved)
	timed(&w.spent.Detect, began)
	for _, d := range proposals {
		taken := func(t *track) bool { return t.inView && t.detection.Box.Overlap(d.Box) > face.SameFace }
		if len(w.tracks) == MaxTracks || w.masked(d.Box) || slices.ContainsFunc(w.tracks, taken) {
			continue
		}
		// It may be the face of a track that was left to wait, and has sped up since.
		if w.followTracks(true); slices.ContainsFunc(w.tracks, taken) {
			continue
		}
		t := &track{detection: d, bornAt: w.frame.At, seenAt: w.frame.At, stirred: true}
		if t.follow(w.index.Model(), w.frame.Picture, w.frame.At); t.inView {
			w.inherit(t)
			w.tracks = append(w.tracks, t)
		}
	}
}

// inherit lets a new track take over from a lost one close by, as after a glance away. A look must still confirm it.
func (w *Watcher) inherit(t *track) {
	around := face.Square(t.detection.Box.Centre(), 3*t.detection.Box.Size())
	for i, lost := range w.tracks {
		if !lost.inView && around.Overlap(lost.detection.Box) > 0 {
			t.visit, t.unproven, t.crossed = lost.visit, true, lost.crossed
			w.tracks = slices.Delete(w.tracks, i, i+1)
			return
		}
	}
}

// markCrossings notes which boxes overlap. Of two tracks that have come to hold one face, the younger is lost.
func (w *Watcher) markCrossings() {
	for i, t := range w.tracks {
		t.crossing = false
		t.inView = t.inView && !w.masked(t.detection.Box)
		for _, older := range w.tracks[:i] {
			overlap := t.detection.Box.Overlap(older.detection.Box)
			if !t.inView || !older.inView || overlap <= crossingOverlap {
				continue
			}
			if t.visit != nil && older.visit != nil {
				t.crossed, t.unproven, older.crossed, older.unproven = true, true, true, true
			}
			if overlap > face.SameFace {
				t.inView = false
			} else if t.visit != nil && older.visit != nil {
				t.crossing, older.crossing = true, true
			}
		}
	}
}

func (w *Watcher) inspectTracks() {
	w.busy = w.busy[:0]
	for _, t := range w.tracks {
		if t.inView && (t.followedAt == w.frame.At || t.wantsLook(w.frame.At)) {
			w.busy = append(w.busy, t)
		}
	}
	w.eachBusy((*track).inspect)
}

// eachBusy runs a step on the busy tracks, side by side.
func (w *Watcher) eachBusy(step func(*track, *inference.Model, *picture.Picture, time.Duration)) {
	if len(w.busy) == 0 {
		return
	}
	for _, t := range w.busy[1:] {
		w.group.Go(func() { step(t, w.index.Model(), w.frame.Picture, w.frame.At) })
	}
	step(w.busy[0], w.index.Model(), w.frame.Picture, w.frame.At)
	w.group.Wait()
}
