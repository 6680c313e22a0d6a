package capture

import (
	"context"
	"slices"
	"time"

	"edged/internal/picture"
)

const (
	// leastChange is how far the mean of an 8×8 block must move to count, in eighths of a level.
	leastChange = 4 * 8
	// Frames are decoded for settling after any change, and at least once in refresh, for what the means do not show.
	settling, refresh = 300 * time.Millisecond, time.Second
)

// idleDecoder is a decoder for a live camera. While its JPEGs show no change, it repeats the last picture.
type idleDecoder struct {
	decoder
	outliner             outliner
	next, shown          outline
	picture              *picture.Picture // of shown; nil unless that was a JPEG with an outline
	changedAt, decodedAt time.Duration
}

func (d *idleDecoder) decodeAt(ctx context.Context, p *packet, at time.Duration) (*picture.Picture, error) {
	outlined := p.format == formatImage && d.outliner.read(&d.next, p.data)
	if !outlined || d.picture == nil || !d.next.resembles(&d.shown) {
		d.changedAt = at
	} else if at-d.changedAt > settling && at-d.decodedAt < refresh {
		return d.picture, nil
	}
	d.picture = nil
	pic, err := d.decode(ctx, p)
	if outlined && err == nil {
		d.picture, d.decodedAt, d.shown, d.next = pic, at, d.next, d.shown
	}
	return pic, err
}

func (o *outline) resembles(other *outline) bool {
	// Noise alone tips a mean over to the next step.
	tolerance := max(leastChange-1, min(o.step, other.step))
	return o.w == other.w && o.h == other.h &&
		slices.EqualFunc(o.means, other.means, func(a, b int32) bool { return max(a-b, b-a) <= tolerance })
}
