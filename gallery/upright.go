package gallery

import (
	"errors"

	"edged/inference"
	"edged/internal/picture"
)

// The detector takes about two in three upside-down faces for upright ones, and their templates
// match nobody. It is surer of a face the right way up, though: of 186 upright training photos,
// none gained more than 0.04 by being turned.
const (
	uprightLead = 0.08
	// surelyUpright is a score that no turn can beat by the lead.
	surelyUpright = 0.84
	// turnedSide bounds the copies that are searched when a photo shows no face as it lies.
	turnedSide = 1920
)

// uprightPortrait is Model.Portrait, also for a photo that lies on its side or head without saying so, as scans do.
func uprightPortrait(model *inference.Model, photo *picture.Picture, pick int) (*picture.Picture, error) {
	crop, err := model.Portrait(photo, pick)
	if err == nil {
		return turnedUpright(model, crop), nil
	}
	if errors.Is(err, inference.ErrNoFace) && pick == 0 {
		small := photo.Fit(turnedSide)
		for quarters := 1; quarters < 4; quarters++ {
			if crop, err := model.Portrait(turned(small, quarters), 0); err == nil {
				// Three more searches are three more chances to see a face in a wall.
				if crop = turnedUpright(model, crop); uprightness(model, crop) >= surelyUpright-uprightLead {
					return crop, nil
				}
			}
		}
	}
	return nil, err
}

func turnedUpright(model *inference.Model, crop *picture.Picture) *picture.Picture {
	asItLies := uprightness(model, crop)
	if asItLies >= surelyUpright {
		return crop
	}
	best, toBeat := crop, asItLies+uprightLead
	for quarters := 1; quarters < 4; quarters++ {
		other := turned(crop, quarters)
		if score := uprightness(model, other); score > toBeat {
			best, toBeat = other, score
		}
	}
	return best
}

// uprightness is the detector's score of a crop's face, or 0 if the mesh sees no face there or the eyes are more than 45° from level.
func uprightness(model *inference.Model, crop *picture.Picture) float32 {
	f, err := model.InCrop(crop)
	if err != nil || f.Presence < 0.5 {
		return 0
	}
	left, right := f.Points[0], f.Points[1]
	if right.X-left.X < max(right.Y-left.Y, left.Y-right.Y) {
		return 0
	}
	return f.Score
}

func turned(p *picture.Picture, quarters int) *picture.Picture {
	var result picture.Picture
	p.Turn(&result, quarters, false)
	return &result
}
