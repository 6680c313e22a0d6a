package service

import (
	"cmp"
	"slices"

	"edged/inference"
	"edged/inference/face"
	"edged/internal/picture"
)

const (
	// The detector takes many upside-down faces for upright ones, but is surer of them by this much the right way up.
	uprightLead = 0.08
	// leastSure keeps a pattern on the wall from turning the picture.
	leastSure = 0.7
	// searchedSide bounds the four searches.
	searchedSide = 1280
)

// WayUp returns the turn at which a face is surest, with the turned picture, shrunk, and that face, if there is any.
func WayUp(model *inference.Model, frame *picture.Picture) (quarters int, upright *picture.Picture, surest *face.Face) {
	frame = frame.Fit(searchedSide)
	toBeat := float32(0)
	for q := range 4 {
		turned := new(picture.Picture)
		frame.Turn(turned, q, false)
		// A face that lies on its side is found too.
		faces := slices.DeleteFunc(model.Find(turned), func(f face.Face) bool { return !f.Level() })
		if len(faces) > 0 {
			if f := slices.MaxFunc(faces, func(a, b face.Face) int { return cmp.Compare(a.Score, b.Score) }); f.Score > toBeat {
				quarters, upright, surest, toBeat = q, turned, &f, f.Score
			}
		}
		if q == 0 {
			toBeat = max(toBeat+uprightLead, leastSure)
		}
	}
	return quarters, upright, surest
}
