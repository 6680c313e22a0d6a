package visit

import (
	"time"

	"edged/inference"
)

const (
	// Looks at one person within a visit are more alike than this, and looks at two people seldom are.
	samePerson = 0.45
	// Frontal looks less alike than this are of two people.
	otherPerson = 0.25
	// One odd look may be a hand before the face. This many in a row end the doubt.
	mostMisfits = 2
)

// attribute gives a look to the visit of the person whom it shows. Tracks swap faces when people cross or replace
// each other, so position alone never carries a name.
func (w *Watcher) attribute(t *track, l inference.Look, at time.Duration) {
	own, comparable := float32(-1), false
	if t.visit != nil {
		own, comparable = t.visit.likeness(l)
	}
	bar := float32(otherPerson)
	if t.crossed {
		bar, comparable = samePerson, true
	}
	switch other := w.adoptable(t, l, max(samePerson, own+0.1)); {
	case other != nil:
		if holder := w.holder(other); holder != nil {
			holder.visit = nil
		}
		t.visit = other
	case t.visit != nil && (own >= bar || !comparable):
	case t.visit != nil && t.misfits+1 < mostMisfits:
		t.misfits++
		return
	default:
		t.visit = newVisit()
		w.visits = append(w.visits, t.visit)
	}
	t.misfits, t.unproven, t.crossed = 0, false, false
	t.visit.add(l, at)
}

// adoptable returns the visit most like a look, above a bar, among those that no other track holds for sure.
func (w *Watcher) adoptable(t *track, l inference.Look, bar float32) (best *visit) {
	for _, v := range w.visits {
		if holder := w.holder(v); holder == t || holder != nil && holder.sure() || len(v.recent) == 0 {
			continue
		}
		if likeness, _ := v.likeness(l); likeness > bar {
			best, bar = v, likeness
		}
	}
	return best
}

func (w *Watcher) holder(v *visit) *track {
	for _, t := range w.tracks {
		if t.visit == v {
			return t
		}
	}
	return nil
}

// sure reports whether the track is known to show its visit's person now.
func (t *track) sure() bool { return t.inView && t.visit != nil && !t.unproven && t.misfits == 0 }
