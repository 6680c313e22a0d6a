package visit

import (
	"crypto/rand"
	"math"
	"slices"
	"time"

	"edged/gallery"
	"edged/inference"
	"edged/inference/face"
	"edged/internal/event"
	"edged/internal/picture"
)

// Linger is how long a visit outlasts the last sight of its face.
const Linger = 1500 * time.Millisecond

const (
	// While the name is open, the first looks come on every frame and later ones ever more rarely: they add little.
	eagerLooks  = 4
	lookSpacing = 30 * time.Millisecond // for each look already taken
	slowestLook = time.Second
	// Once the name is settled, a look only checks that the face is still the same person's.
	namedLook = 2 * time.Second
	// More looks of the same kind will not lift a score this low to a name; a better view still gets one at once.
	hopeless = 2.9
	// A face this much larger than at any look so far is worth a look at once.
	betterSize = 1.25

	// Thresholds are calibrated for about this many looks. See caution.
	ampleLooks = 8
	// A stranger is announced after this many clear looks, so that one bad moment raises no alarm.
	leastClearLooks = 4
	// What was certainly a face in fewer frames leaves no event.
	leastFrames = 3
)

// A visit is one person's stay in view: the evidence of who they are, and what has been said of them.
type visit struct {
	id            string
	evidence      inference.Evidence
	recent        []inference.Look // the last few, to tell whether the next is of the same person
	said          event.Decision   // the last event; empty if none
	latest        Sighting
	zones         []string
	certainFrames int

	seenAt, lookedAt, grewAt time.Duration
	largest, grownTo         float32          // face size at a look
	crop                     *picture.Picture // of the best look, until the name is settled
	cropWeight               float32
}

func newVisit() *visit {
	return &visit{id: rand.Text(), latest: Sighting{Match: gallery.Match{Decision: event.Unclear}}}
}

func (v *visit) wantsLook(at time.Duration, d *face.Detection, stirred bool) bool {
	since, looks := at-v.lookedAt, v.evidence.Looks
	switch {
	case v.said == event.Known:
		return since >= namedLook && stirred
	case looks < eagerLooks || d.Box.Size() > betterSize*v.largest:
		return true
	case v.evidence.ClearLooks < leastClearLooks && v.recent[len(v.recent)-1].Flaw.Clear():
		return true
	case v.said == "" && v.evidence.ClearLooks > 0 && v.evidence.ClearLooks < ampleLooks:
		// A near miss is where one more good look changes the outcome.
		return since >= sweepPause || v.latest.Match.Score >= hopeless
	case v.recent[len(v.recent)-1].Turned && d.SeemsFrontal() && stirred:
		return since >= sweepPause
	case v.said == event.Unknown:
		return since >= slowestLook/2 && stirred
	case looks >= ampleLooks/2+1 && v.latest.Match.Score < hopeless:
		return since >= slowestLook && stirred
	default:
		return since >= min(time.Duration(looks-2)*lookSpacing, slowestLook) && (stirred || looks < ampleLooks)
	}
}

func (v *visit) add(l inference.Look, at time.Duration) {
	const remembered = 4
	if len(v.recent) == remembered {
		v.recent = slices.Delete(v.recent, 0, 1)
	}
	v.recent, v.lookedAt = append(v.recent, l), at
	v.evidence.Add(l)
}

// likeness compares a look with the recent ones. It is comparable if both sides are frontal enough for a low value
// to mean another person.
func (v *visit) likeness(l inference.Look) (likeness float32, comparable bool) {
	if len(v.recent) == 0 {
		return 1, false
	}
	likeness = -1
	for _, r := range v.recent {
		likeness = max(likeness, r.Likeness(l))
		comparable = comparable || !r.Turned && !l.Turned
	}
	return likeness, comparable
}

// caution is the score to spare that a name needs. Looks are not independent evidence, but each is another chance
// for a stranger to cross the threshold: early on it pays to wait for more, and a long stay raises the bar.
func (v *visit) caution(ending bool) float32 {
	looks := float64(v.evidence.Looks)
	if looks < ampleLooks && !ending {
		return float32(0.5 * math.Log2(ampleLooks/looks))
	}
	return float32(math.Log10(max(looks/(2*ampleLooks), 1)))
}

// sized notes the size of the face at a look.
func (v *visit) sized(size float32) {
	if size > 1.1*v.grownTo {
		v.grownTo, v.grewAt = size, v.lookedAt
	}
	v.largest = max(v.largest, size)
}

// seenEnough reports whether a stranger may be announced. While the face still grows, a better view is worth waiting
// for; at the end, as many clear looks will do as a still has.
func (v *visit) seenEnough(ending bool) bool {
	if ending {
		return v.evidence.ClearLooks >= 2
	}
	approaching := v.largest < inference.FullDetail && v.seenAt-v.grewAt < slowestLook/2
	return v.evidence.ClearLooks >= leastClearLooks && !approaching
}

// decide weighs the evidence and returns the event that is now due, if any.
func (v *visit) decide(ix *gallery.Index, s gallery.Strictness, ending bool) (due event.Decision) {
	if v.evidence.Looks == 0 {
		return ""
	}
	d := ix.Model().Conclude(&v.evidence)
	m := ix.Match(d, s)
	if v.said == event.Known {
		// The name stands, unless its owner has since been removed or the evidence has turned.
		if m.Person == v.latest.Match.Person && m.Decision == event.Known {
			v.latest.Match, v.latest.Reason = m, ""
		} else if m.Person != v.latest.Match.Person {
			v.latest.Match, v.latest.Reason = gallery.Match{Decision: event.Unclear}, "no longer sure"
		}
		return ""
	}
	if m.Decision == event.Known && m.Spare < v.caution(ending) || m.Decision == event.Unknown && !v.seenEnough(ending) {
		m.Decision = event.Unclear
	}
	v.latest.Match, v.latest.Reason = m, reason(m, d.Flaw)
	switch {
	case m.Decision == event.Known, m.Decision == event.Unknown && v.said == "":
	case ending && v.said == "" && v.certainFrames >= leastFrames:
	default:
		return ""
	}
	v.said = m.Decision
	return m.Decision
}
