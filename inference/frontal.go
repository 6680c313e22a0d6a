package inference

import (
	"errors"

	"edged/inference/face"
	"edged/internal/picture"
)

const frontalSide = 8 * PatchSide

// ErrNoFrontalView means that too little of a face shows to draw it from the front.
var ErrNoFrontalView = errors.New("the face is turned too far to be drawn from the front")

// Frontalize returns the face as seen from the front. The yaw cannot tell a three-quarter view from a profile, so the
// embedder judges whether the picture still shows the same person.
func (m *Model) Frontalize(p *picture.Picture, f *face.Face) (*picture.Picture, error) {
	drawn := m.drawFrontal(p, f)
	if f.Turn() < face.TurnedFrom {
		return drawn, nil
	}
	// A drawing is half guessed. Those of three-quarter views mostly reach this, and those of profiles do not.
	bar := (4*m.likeness.Other + m.likeness.Same) / 5
	if found := m.Find(drawn); len(found) == 0 || m.Look(drawn, &found[0], false).Likeness(m.Look(p, f, false)) < bar {
		return nil, ErrNoFrontalView
	}
	return drawn, nil
}

// drawFrontal draws any face. The warp to the mean shape gives the fine detail. For a turned
// face, LKNR's picture replaces the coarse shading, which the warp gets wrong.
func (m *Model) drawFrontal(p *picture.Picture, f *face.Face) *picture.Picture {
	w := m.acquire()
	defer m.release(w)
	var sharp, flat, correction picture.Floats
	w.finder.Flatten(&sharp, m.portrayer(), p, f)
	if f.Turn() >= face.TurnedFrom {
		skipRidge(sharp.Pix)
		mirrorNearHalf(sharp.Pix, frontalSide)
		w.finder.Flatten(&flat, m.flattener, p, f)
		patch, b := NewPatch(flat.Pix, true), m.banks[m.bankOf(f.Turn())]
		coarse := picture.Floats{W: PatchSide, H: PatchSide, Pix: b.Draw(b.Code(patch.Values))}
		for i, v := range coarse.Pix {
			coarse.Pix[i] = (v - patch.Values[i]) * patch.contrast[i%plane]
		}

		const step = float32(PatchSide) / frontalSide
		places := make([]picture.Point, frontalSide*frontalSide)
		for i := range places {
			places[i] = picture.Point{X: (float32(i%frontalSide) + 0.5) * step, Y: (float32(i/frontalSide) + 0.5) * step}
		}
		correction.Resize(frontalSide, frontalSide)
		w.sampler.Remap(&correction, &coarse, places)
		for i, v := range sharp.Pix {
			sharp.Pix[i] = linearLevel(logLevel(v) + correction.Pix[i])
		}
	}
	if f.Mirrored {
		sharp.Mirror(&sharp)
	}
	return sharp.Picture(picture.Range{Scale: 1})
}

// skipRidge stretches the near half over the middle line. On a turned face that line is the nose's outline, which
// would show as a seam.
func skipRidge(rows []float32) {
	const skipped, stretched = 5, 22 // pixels
	for start := frontalSide / 2; start < len(rows); start += frontalSide {
		for x := range stretched {
			from := float32(x) + skipped*(1-float32(x)/stretched)
			left, right := rows[start+int(from)], rows[start+int(from)+1]
			rows[start+x] = left + (from-float32(int(from)))*(right-left)
		}
	}
}

// FrontalizeCrop returns the frontal view of the face that a Crop was made around.
func (m *Model) FrontalizeCrop(crop *picture.Picture) (*picture.Picture, error) {
	f, err := m.InCrop(crop)
	if err != nil {
		return nil, err
	}
	return m.Frontalize(crop, f)
}
