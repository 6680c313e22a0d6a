package inference

import "math"

// NearMisses is how many of the next people a match must stand out from.
const NearMisses = 5

const (
	// A raw score loses this much for each unit by which its near misses are higher than usual.
	crowdingShare = 1.1
	// The near misses of a household are held to those of this many people, since some are the visitor's relatives.
	leastCrowd = 10
)

// Crowding is what a face's best raw score must lose for being like several enrolled people at once (adaptive score
// normalisation). The embedder spreads some kinds of face, children's above all, less than those that it was
// calibrated on, and then the near misses are high too. They are given falling, and photos is the gallery's size.
func (d *Scorer) Crowding(of *Descriptor, nearMisses []float32, photos int) float32 {
	c := &d.views[of.View].calibration
	var excess float32
	for i, raw := range nearMisses {
		rank := float64(i) + 1.5 // among strangers: the best may be the face's owner, or a stranger too
		excess += raw - c.RawOf(float32(math.Log10(float64(max(photos, leastCrowd))/rank)))
	}
	return crowdingShare * max(excess/NearMisses, 0)
}
