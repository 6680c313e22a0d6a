package gallery

import (
	"math"
	"slices"

	"edged/inference"
	"edged/internal/kernel"
)

// Decision is what edged says of a face.
type Decision string

// The three decisions. Unknown means clearly seen and not enrolled; too little evidence is Unclear.
const (
	Known   Decision = "known"
	Unknown Decision = "unknown"
	Unclear Decision = "unclear"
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
	Decision     Decision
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

type scores struct{ sum, part []float32 }

// Match finds the nearest person and decides.
func (ix *Index) Match(d inference.Descriptor, s Strictness) Match {
	if ix.photos == 0 {
		if !ix.complete {
			return Match{Decision: Unclear, Doubt: Incomplete}
		}
		return Match{Decision: Unclear, Doubt: NobodyEnrolled}
	}
	scratch, _ := ix.scores.Get().(*scores)
	defer ix.scores.Put(scratch)
	raw := ix.rawScores(scratch, &d)
	best, rival, counter := ix.leaders(raw)

	m := Match{Person: ix.labels[best].person, Name: ix.labels[best].name, Score: ix.model.Score(&d, raw[best]), Decision: Unclear}
	threshold := s.Threshold(ix.photos)
	switch {
	case m.Score < threshold && !ix.complete:
		m.Doubt = Incomplete
	case m.Score < threshold:
		if ix.model.Stranger(&d, raw[best]) {
			m.Decision = Unknown
		}
	case counter >= 0 && ix.model.Score(&d, raw[counter]) > m.Score-leastLead:
		m.Doubt = CounterExample
	case rival >= 0 && ix.model.Score(&d, raw[rival]) > m.Score-leastLead:
		m.Doubt = TwoCandidates
	default:
		m.Decision, m.Spare = Known, m.Score-threshold
	}
	return m
}

func (ix *Index) rawScores(s *scores, d *inference.Descriptor) []float32 {
	rows := len(ix.labels)
	s.sum = slices.Grow(s.sum[:0], rows)[:rows]
	kernel.MatVec(s.sum, ix.views[d.Parts[0].View], d.Parts[0].Vector)
	for _, p := range d.Parts[1:] {
		s.part = slices.Grow(s.part[:0], rows)[:rows]
		kernel.MatVec(s.part, ix.views[p.View], p.Vector)
		for i, v := range s.part {
			s.sum[i] += v
		}
	}
	return s.sum
}

// leaders returns the rows of the best photo, of the best photo of anybody else, and of the best counter-example to
// the best person. The last two are −1 if there is none.
func (ix *Index) leaders(raw []float32) (best, rival, counter int) {
	best, rival, counter = -1, -1, -1
	beats := func(row, leader int) bool { return leader < 0 || raw[row] > raw[leader] }
	for row := range raw {
		if beats(row, best) && !ix.labels[row].counter {
			best = row
		}
	}
	person := ix.labels[best].person
	for row := range raw {
		switch l := &ix.labels[row]; {
		case l.counter && l.person == person && beats(row, counter):
			counter = row
		case !l.counter && beats(row, rival) && l.person != person:
			rival = row
		}
	}
	return best, rival, counter
}
