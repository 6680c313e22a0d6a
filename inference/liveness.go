package inference

import (
	"math"

	"edged/inference/face"
	"edged/internal/picture"
)

// The picture check sees a square of so many face sizes, since a print or a screen shows in what is around the face.
const pictureCheckSpan, pictureCheckSide = 2.7, 80

// LiveChance is the picture check's belief that a face is a person's and no print or screen (presentation attack
// detection). It reports false if the model has no picture check.
func (n *Networks) LiveChance(p *picture.Picture, b face.Box) (chance float32, ok bool) {
	if n.pictureCheck == nil {
		return 0, false
	}
	w := n.acquire()
	defer n.release(w)
	side, centre := min(pictureCheckSpan*b.Size(), float32(min(p.W, p.H))), b.Centre()
	left, top := min(max(centre.X-side/2, 0), float32(p.W)-side), min(max(centre.Y-side/2, 0), float32(p.H)-side)
	step := side / pictureCheckSide

	// It learnt on pixels picked without a low-pass filter, whose aliasing tells of a screen's grid or a print's grain.
	var around picture.Floats
	shrink := max(step/4, 1) // bounds the work on a huge face
	around.Resize(int(side/shrink)+1, int(side/shrink)+1)
	w.sampler.Warp(&around, p, picture.Affine{A: shrink, C: float32(int(left)), E: shrink, F: float32(int(top))}, picture.Range{Scale: 1})
	places := make([]picture.Point, pictureCheckSide*pictureCheckSide)
	for i := range places {
		places[i] = picture.Point{X: (float32(i%pictureCheckSide) + 0.5) * step / shrink, Y: (float32(i/pictureCheckSide) + 0.5) * step / shrink}
	}
	w.aligned.Resize(pictureCheckSide, pictureCheckSide)
	w.sampler.Remap(&w.aligned, &around, places)
	red, blue := w.aligned.Plane(0), w.aligned.Plane(2)
	for i := range red {
		red[i], blue[i] = blue[i], red[i]
	}

	logits := w.pictureCheck.Run(w.aligned.Pix, pictureCheckSide, pictureCheckSide)[0]
	var odds float64
	for _, logit := range logits {
		odds += math.Exp(float64(logit - logits[1]))
	}
	return float32(1 / odds), true
}
