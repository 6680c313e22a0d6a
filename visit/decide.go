package visit

import (
	"math"
	"time"

	"edged/gallery"
	"edged/inference"
	"edged/internal/event"
)

// facts are all that a visit's decision rests on.
type facts struct {
	match             gallery.Match // of all its looks together
	looks, clearLooks int
	nature            nature
	said              event.Decision // its last event; empty if none
	person            string         // whom that named
	stayed            time.Duration  // from the first sight to the latest
	approaching       bool
	ending            bool
}

// A ruling is what a visit is now.
type ruling struct {
	decision event.Decision
	due      bool // an event must say so
	over     bool // the evidence has turned to somebody else
}

// decide gives a visit at most one event of each type, in the order unclear, unknown, known.
func decide(f facts) ruling {
	decision := f.weigh()
	switch {
	case f.said == event.Known:
		return f.review(decision)
	case decision == event.Known:
		return ruling{decision: decision, due: true}
	case decision == event.Unknown:
		return ruling{decision: decision, due: f.said != event.Unknown}
	case f.said == event.Unknown && f.nature != depicted && f.match.Doubt != gallery.NobodyEnrolled && f.match.Doubt != gallery.Incomplete:
		return ruling{decision: event.Unknown}
	}
	return ruling{decision: event.Unclear, due: f.said == "" && (f.ending || f.stayed >= unclearAfter || f.nature == depicted)}
}

// weigh returns the gallery's decision if the visit's evidence is enough for it.
func (f facts) weigh() event.Decision {
	switch {
	case f.nature != live:
	case f.match.Decision == event.Known && f.match.Spare >= caution(f.looks, f.ending):
		return event.Known
	case f.match.Decision != event.Unknown:
	case f.ending && f.clearLooks >= leastFinalLooks, f.clearLooks >= leastClearLooks && !f.approaching:
		return event.Unknown
	}
	return event.Unclear
}

// review keeps a name that was given for as long as the gallery and the evidence bear it out, and gives it back after a doubt.
func (f facts) review(decision event.Decision) ruling {
	m := f.match
	switch {
	case decision == event.Unknown, decision == event.Known && m.Person != f.person:
		return ruling{decision: event.Unclear, over: true}
	case m.Person != f.person, f.nature == depicted:
	case m.Decision == event.Known, m.Decision == event.Unclear && m.Doubt == gallery.WeakMatch && m.Score >= confirmingScore:
		return ruling{decision: event.Known}
	}
	return ruling{decision: event.Unclear}
}

// caution is the score to spare that a name needs. Looks are not independent evidence, but each is another chance
// for a stranger to cross the threshold: early on it pays to wait for more, and a long stay raises the bar.
func caution(looks int, ending bool) float32 {
	if looks < ampleLooks && !ending {
		return float32(0.5 * math.Log2(ampleLooks/float64(looks)))
	}
	return float32(math.Log10(max(float64(looks)/(2*ampleLooks), 1)))
}

const pictureReason = "looks like a print or a screen"

// reason says in plain words why a match is not enough for a decision.
func reason(m gallery.Match, flaw inference.Flaw) string {
	switch m.Doubt {
	case gallery.NobodyEnrolled:
		return "nobody is enrolled yet"
	case gallery.Incomplete:
		return "the gallery is damaged or being rebuilt"
	case gallery.TwoCandidates:
		return "looks like two enrolled people"
	case gallery.CounterExample:
		return "looks like a face marked as not this person"
	case gallery.WeakMatch:
	}
	if flaw != inference.Flawless {
		return string(flaw)
	}
	return "not enough like anyone to be sure"
}
