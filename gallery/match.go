package gallery

import (
	"math"

	"edged/inference"
	"edged/internal/event"
)

// Strictness trades names missed against wrong names.
type Strictness string

// The presets. Any other value acts as Normal.
const (
	Relaxed Strictness = "relaxed"
	Normal  Strictness = "normal"
	Strict  Strictness = "strict"
)

// StrangerRate is the share of strangers that the preset may name, in a gallery of ReferenceSize or more.
func (s Strictness) StrangerRate() float64 {
	switch s {
	case Relaxed:
		return 0.015
	case Strict:
		return 0.0005
	default:
		return 0.004
	}
}

// Threshold is the score that a name needs. Each enrolled photo is one more chance for a stranger to match.
func (s Strictness) Threshold(photos int) float32 {
	return float32(math.Log10(float64(max(photos, ReferenceSize)) / s.StrangerRate()))
}

const (
	// ReferenceSize is the smallest gallery that thresholds are set for. A household gets the same threshold, and
	// with it far fewer mistakes.
	ReferenceSize = 150
	// leastLead is how far the nearest person's score must be above the next person's.
	leastLead = 1.0
)

// Match is the nearest person to a face, and the decision.
type Match struct {
	Person, Name string // of the nearest person, whatever the decision; empty if nobody is enrolled
	Score        float32
	Decision     event.Decision
	Spare        float32 // how far a Known score is above the threshold
	Doubt        Doubt   // why the decision is Unclear
}

// Doubt is the gallery's reason for an Unclear decision.
type Doubt int

// The doubts.
const (
	WeakMatch Doubt = iota // neither like the nearest person nor clearly unlike
	NobodyEnrolled
	Incomplete // the gallery is damaged or being rebuilt
	TwoCandidates
	CounterExample // more like a face marked as not this person
)

// Match finds the nearest person and decides.
func (ix *Index) Match(d inference.Descriptor, s Strictness) Match {
	if ix.photos() == 0 {
		if !ix.complete {
			return Match{Decision: event.Unclear, Doubt: Incomplete}
		}
		return Match{Decision: event.Unclear, Doubt: NobodyEnrolled}
	}
	scores, _ := ix.scorings.Get().(*scoring)
	defer ix.scorings.Put(scores)
	best, rival, counter := ix.leaders(scores, d.Parts)
	raw := scores.raw

	m := Match{Person: ix.labels[best].person, Name: ix.labels[best].name, Score: ix.model.Score(&d, raw[best]), Decision: event.Unclear}
	threshold := s.Threshold(ix.photos())
	switch {
	case math.IsNaN(float64(m.Score)):
		m.Score = 0
	case m.Score < threshold && !ix.complete:
		m.Doubt = Incomplete
	case m.Score < threshold:
		if ix.model.Stranger(&d, raw[best]) {
			m.Decision = event.Unknown
		}
	case counter >= 0 && ix.model.Score(&d, raw[counter]) > m.Score-leastLead:
		m.Doubt = CounterExample
	case rival >= 0 && ix.model.Score(&d, raw[rival]) > m.Score-leastLead:
		m.Doubt = TwoCandidates
	default:
		m.Decision, m.Spare = event.Known, m.Score-threshold
	}
	return m
}

// leaders returns the rows of the best photo, of the best photo of anybody else, and of the best counter-example to
// the best person. The last two are −1 if there is none. Only these are sure to have exact scores in s.
func (ix *Index) leaders(s *scoring, parts []inference.Part) (best, rival, counter int) {
	s.start(&ix.table, parts)
	least := float32(math.Inf(-1))
	if _, rival = ix.firstTwo(s.raw); rival >= 0 {
		least = s.raw[rival] - 2*s.slack
	}
	for row, raw := range s.raw {
		if raw >= least {
			s.refine(row)
		}
	}
	best, rival = ix.firstTwo(s.raw)
	counter = -1
	for _, row := range ix.counters {
		if ix.labels[row].person == ix.labels[best].person {
			if s.refine(row); counter < 0 || s.raw[row] > s.raw[counter] {
				counter = row
			}
		}
	}
	return best, rival, counter
}

// firstTwo returns the rows of the best photo and of the best photo of anybody else, or −1.
func (ix *Index) firstTwo(raw []float32) (best, rival int) {
	best, rival = -1, -1
	for row, score := range raw {
		switch l := &ix.labels[row]; {
		case rival >= 0 && score <= raw[rival], l.counter:
		case best < 0:
			best = row
		case l.person == ix.labels[best].person:
			if score > raw[best] {
				best = row
			}
		case score > raw[best]:
			best, rival = row, best
		default:
			rival = row
		}
	}
	return best, rival
}
