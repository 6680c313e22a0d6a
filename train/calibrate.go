package train

import (
	"errors"
	"math"
	"slices"

	"edged/inference"
)

const (
	// A quantile is trusted only with this many impostor scores above it: copies of one photo fail together.
	leastAbove = 40
	// The share of clearly seen, enrolled faces that may be taken for strangers.
	strangerMisses = 0.015
	// Few faces give a poor quantile, and dim ones score less than most. Whoever scores this much is never a stranger.
	mostStrangerScore = 3.5
)

// calibrate measures one view's raw scores.
func calibrate(attempts []attempt, view inference.View) (c inference.Calibration, err error) {
	var impostors, clearlySeen []float32
	for i := range attempts {
		if t := &attempts[i]; t.probe.View == view {
			impostors = append(impostors, t.impostors...)
			if t.fair && t.enrolled() && t.probe.Flaw == inference.Flawless {
				clearlySeen = append(clearlySeen, t.genuine)
			}
		}
	}
	slices.Sort(impostors)
	for _, score := range []float32{0.3, 0.6, 1, 2, 3, 4, 5} {
		if above := int(float64(len(impostors)) * math.Pow(10, -float64(score))); above >= leastAbove {
			c.Raw, c.Score = append(c.Raw, impostors[len(impostors)-above]), append(c.Score, score)
		}
	}
	if len(c.Raw) < 2 {
		return c, errors.New("there are too few people to calibrate on")
	}
	// No raw score is lower than this, so a view without clear faces calls nobody a stranger.
	c.Stranger = -2
	if slices.Sort(clearlySeen); len(clearlySeen) > 0 {
		c.Stranger = min(clearlySeen[int(strangerMisses*float64(len(clearlySeen)))], c.RawOf(mostStrangerScore))
	}
	return c, nil
}
