package capture

import (
	"errors"
	"time"

	"github.com/cespare/xxhash/v2"

	"edged/internal/picture"
)

const (
	// A sensor's noise changes every frame, however still or dark the scene. A video encoder hides that until its
	// next key frame, which some put off for minutes.
	frozenAfter, videoFrozenAfter = time.Minute, 5 * time.Minute
	// longestNight is how long a black picture with noise in it may be just the dark.
	longestNight = 24 * time.Hour
	// darkest is the mean level, of 255, below which no face will be found.
	darkest = 12
)

var (
	errFrozen = errors.New("its picture is frozen; if that lasts, switch the camera off and on")
	errBlack  = errors.New("its picture is black; check the lens cap and the light")
)

// IsBlack reports whether a picture is too dark to show a face.
func IsBlack(p *picture.Picture) bool {
	mean := p.Scaled(p.Bounds(), 1, 1).RGBA().RGBAAt(0, 0)
	return max(mean.R, mean.G, mean.B) < darkest
}

// signsOfLife tells a dead picture from a still or dark scene. It outlasts connections, so that a
// camera that comes back with the same picture is not taken for mended.
type signsOfLife struct {
	fault error // errFrozen, errBlack or nil

	sum                  uint64
	summedAt, changedAt  time.Duration
	weighedAt, lastLight time.Duration
}

func (c *connection) stillnessLimit(f pixelFormat) time.Duration {
	if c.networked && f != formatImage {
		return videoFrozenAfter
	}
	return frozenAfter
}

// observe reports whether connecting again may help. It never does for a black picture, which may be the night.
func (s *signsOfLife) observe(p *picture.Picture, at time.Duration, first bool, limit time.Duration) (reconnect bool) {
	// A few frames are enough, until there is cause for doubt.
	if !first && s.fault == nil && at-s.summedAt < limit/12 && at-s.changedAt < limit/2 {
		return false
	}
	sum := xxhash.Sum64(p.Planes[0].Pix)
	changed := sum != s.sum
	if s.sum, s.summedAt = sum, at; changed || first {
		s.changedAt = at
	}
	if first && s.fault == nil { // nothing is known of the time between
		s.lastLight = at
	}
	if changed && (at-s.weighedAt > limit || s.fault != nil && at-s.weighedAt > time.Second) {
		if s.weighedAt = at; !IsBlack(p) {
			s.lastLight = at
		}
	}
	switch {
	case changed && at-s.lastLight > longestNight:
		s.fault = errBlack
	case changed:
		s.fault = nil
	case at-s.changedAt < limit:
	case IsBlack(p):
		s.fault, s.changedAt = errBlack, at
	default:
		s.fault = errFrozen
		return true
	}
	return false
}
