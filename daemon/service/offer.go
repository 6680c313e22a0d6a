package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"edged/console/api"
	"edged/console/monitor"
	"edged/inference"
	"edged/inference/face"
	"edged/internal/photo"
	"edged/internal/picture"
	"edged/visit"
)

const (
	// maxOffered bounds the work on a crowd. The largest faces are kept.
	maxOffered     = 48
	previewSide    = 1280
	previewQuality = 80
	// offerQuality leaves little to lose when the gallery encodes the crop once more.
	offerQuality = 97
)

var errTooFar = errors.New("the face is too small; use a closer photo")

// Offer implements [api.Offerer].
func (id *Identifier) Offer(ctx context.Context, file io.Reader, mayLieSideways bool) (api.Offer, error) {
	p, release, err := id.decode(ctx, file)
	if err != nil {
		return api.Offer{}, err
	}
	defer release()
	index := id.index()
	if mayLieSideways {
		if quarters, _, _ := WayUp(index.Model(), p); quarters != 0 {
			upright := new(picture.Picture)
			p.Turn(upright, quarters, false)
			p = upright
		}
	}
	sightings := visit.Identify(index, p, id.rules)
	slices.SortFunc(sightings, func(a, b visit.Sighting) int { return cmp.Compare(b.Box.Size(), a.Box.Size()) })
	sightings = sightings[:min(len(sightings), maxOffered)]
	slices.SortFunc(sightings, func(a, b visit.Sighting) int { return cmp.Compare(a.Box.Centre().X, b.Box.Centre().X) })

	offer := api.Offer{Width: p.W, Height: p.H, Faces: make([]api.OfferedFace, len(sightings))}
	for i, seen := range sightings {
		offered := &offer.Faces[i]
		offered.Face = monitor.FaceOf(seen)
		if offered.Crop, err = inference.Crop(p, seen.Box).JPEG(offerQuality); err != nil {
			return offer, err
		}
		if err := id.tryCrop(ctx, offered.Crop, seen.Box); ctx.Err() != nil {
			return offer, ctx.Err()
		} else if err != nil {
			offered.Refusal = err.Error()
		}
	}
	offer.JPEG, err = p.Fit(min(previewSide, max(p.W, p.H))).JPEG(previewQuality)
	return offer, err
}

// tryCrop takes the steps that enrolling the crop's middle would, so that what is offered is not refused later.
func (id *Identifier) tryCrop(ctx context.Context, crop []byte, box face.Box) error {
	p, err := photo.Decode(ctx, bytes.NewReader(crop))
	if err != nil {
		return err
	}
	pick, err := id.pick(p, api.EnrollOptions{At: new(p.Bounds().Size().Div(2))})
	if err == nil {
		_, err = id.index().Model().Portrait(p, pick)
	} else if box.Size() < inference.SmallestPortrait {
		err = errTooFar
	}
	return err
}
