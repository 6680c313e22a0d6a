package visit

import (
	"crypto/rand"
	"slices"
	"time"

	"edged/internal/event"
	"edged/internal/picture"
)

// Change is one step in a visit's life. Its Sighting is the visit's at that moment.
type Change struct {
	Sighting
	Step  event.Step
	Visit string
	Said  event.Decision // the visit's last event, this one included; empty if none
	Zone  string         // that was entered
	Zones []string       // that the face has been in so far

	Frame, FirstFrame   int
	At, FirstAt, SeenAt time.Duration // now, and the first and the latest sight of the face
	Model               string
	Crop                *picture.Picture // of the best look
}

func (w *Watcher) tell(v *visit, step event.Step, zone string) {
	w.changes = append(w.changes, Change{
		Sighting: v.latest, Step: step, Visit: v.id, Said: v.said, Zone: zone, Zones: slices.Clone(v.zones[:v.entered]),
		Frame: w.frame.Index, FirstFrame: v.firstFrame, At: w.frame.At, FirstAt: v.firstAt, SeenAt: v.seenAt,
		Model: w.index.Model().ID(), Crop: v.crop,
	})
}

// begin makes a draft a visit.
func (w *Watcher) begin(v *visit) *visit {
	v.id, w.visits = rand.Text(), append(w.visits, v)
	w.tell(v, event.Began, "")
	return v
}

// reviewVisits tells what has changed about each visit, and ends those that are over.
func (w *Watcher) reviewVisits(endAll bool) {
	w.visits = slices.DeleteFunc(w.visits, func(v *visit) bool {
		ending := endAll || w.frame.At-v.seenAt >= v.linger()
		if over := w.review(v, ending); !over && !ending {
			return false
		}
		w.end(v)
		return true
	})
}

func (w *Watcher) review(v *visit, ending bool) (over bool) {
	for v.entered < len(v.zones) {
		v.entered++
		w.tell(v, event.Entered, v.zones[v.entered-1])
	}
	f := v.facts(ending)
	r := decide(f)
	if r.over && w.enrolled(v.person) {
		return true // They were here, and somebody else is now.
	}
	if v.show(r.decision, f.nature); r.due {
		if v.said = r.decision; v.said == event.Known {
			v.person = v.match.Person
		}
		w.tell(v, event.Decided, "")
	}
	return r.over
}

func (w *Watcher) enrolled(person string) bool {
	for id := range w.index.People() {
		if id == person {
			return true
		}
	}
	return false
}

func (w *Watcher) end(v *visit) {
	if t := w.holder(v); t != nil {
		t.release(w.frame)
	}
	w.tell(v, event.Ended, "")
	v.crop = nil // a portrait may remember the visit
}
