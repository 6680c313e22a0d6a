package gallery

import (
	"math"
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

// ReferenceSize is the smallest gallery that thresholds are set for. A household gets the same threshold, since its
// members and their guests are more alike than people at large.
const ReferenceSize = 150
