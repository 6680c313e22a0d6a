package service

import (
	"errors"
	"math"

	"edged/console/api"
	"edged/internal/picture"
)

// pick returns the number of the face that o asks for. A caller that chose among the faces of
// Identify gives a place, because enrolment does not count those in the background.
func (id *Identifier) pick(p *picture.Picture, o api.EnrollOptions) (int, error) {
	if o.At == nil {
		return o.Face, nil
	}
	number, nearest := 0, math.Inf(1)
	for i, subject := range id.index().Model().Subjects(p) {
		box := enlarged(subject.Box, p.Reduction)
		distance := math.Hypot(float64(box.Centre().X)-float64(o.At.X), float64(box.Centre().Y)-float64(o.At.Y))
		if distance < min(nearest, float64(box.Size())/2) {
			number, nearest = i+1, distance
		}
	}
	if number == 0 {
		return 0, api.Refusal(api.CodeInvalid,
			errors.New("no clear face is in the foreground at that place; use a closer picture of this person"))
	}
	return number, nil
}
