package capture

import (
	"context"
	"time"

	"edged/internal/jpegscan"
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
	outliner             jpegscan.Outliner
	next, shown          jpegscan.Outline
	picture              *picture.Picture // of shown; nil unless that was a JPEG with an outline
	changedAt, decodedAt time.Duration
}

func (d *idleDecoder) decodeAt(ctx context.Context, p *packet, at time.Duration) (*picture.Picture, error) {
	outlined := p.format == formatImage && d.outliner.Read(&d.next, p.data)
	if !outlined || d.picture == nil || !d.next.Resembles(&d.shown, leastChange) {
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
