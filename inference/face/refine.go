package face

import (
	"errors"
	"math"

	"edged/inference/subspace"
	"edged/internal/picture"
)

// RefinedBelow is the face size under which the mesh's landmarks are refined.
const RefinedBelow = 44

// TurnedFrom is the yaw, in degrees, from which a face counts as turned away.
const TurnedFrom = 35

// SurelyFrontal is the yaw below which a face is no misread profile.
const SurelyFrontal = TurnedFrom - 5

const (
	glimpseSide = 20
	clueCount   = glimpseSide*glimpseSide + 2*detectorPoints + 4*ShapePoints + 3
	answerCount = 2*ShapePoints + 1 // a shape and a yaw
	// RefinerSteps is one step for all faces, then two for frontal and two for turned ones.
	RefinerSteps = 5
	roundCount   = 3
)

// Refiner corrects the landmarks and yaw of small faces, on which the mesh errs by a twentieth of the face or fails
// outright. It is a cascade of linear regressions (supervised descent, after Xiong and De la Torre): each step looks
// at the pixels under the last step's alignment, and at what the detector and the mesh said.
type Refiner struct {
	steps [RefinerSteps]*subspace.Projection
}

// NewRefiner prepares the tables that FitRefiner made.
func NewRefiner(tables [RefinerSteps]subspace.Samples) (*Refiner, error) {
	var r Refiner
	for i, table := range tables {
		if table.Len() != answerCount || table.Dim != clueCount+1 {
			return nil, errors.New("the shape of the landmark refiner does not fit")
		}
		r.steps[i] = subspace.NewProjection(table)
	}
	return &r, nil
}

// descent is one face on its way through the cascade.
type descent struct {
	face      *Face
	meshShape Shape
	meshYaw   float32
	toPicture picture.Affine // from the aligned square
	step      int
}

func newDescent(found *Face) descent {
	// The first step starts from the detector's box, which is there even when the mesh has failed.
	return descent{found, found.Shape, found.Yaw, found.window(AlignedSide, AlignedSide/alignedSize, found.Mirrored), 0}
}

func (f *Finder) refine(found *Face, p *picture.Picture) {
	d := newDescent(found)
	var answer [answerCount]float32
	for range roundCount {
		f.refiner.steps[d.step].Apply(answer[:], f.gatherClues(&d, p))
		d.take(answer[:])
	}
}

// take applies a step's answer and picks the next step.
func (d *descent) take(answer []float32) {
	d.face.Shape = ShapeOf(answer).Moved(d.toPicture)
	d.face.Yaw = answer[answerCount-1] * d.face.handedness()
	d.toPicture = d.face.Alignment()
	if d.step == 0 && d.face.Turn() >= TurnedFrom {
		d.step += roundCount - 1
	}
	d.step++
}

func (f *Finder) gatherClues(d *descent, p *picture.Picture) []float32 {
	const pixels = glimpseSide * glimpseSide
	f.input.Resize(glimpseSide, glimpseSide)
	f.sampler.Warp(&f.input, p, zoom(float32(AlignedSide)/glimpseSide, 0).Then(d.toPicture), picture.Range{Scale: 1.0 / 3})
	clues := f.clues[:0]
	var mean, roughness float32
	for i := range pixels {
		grey := f.input.Pix[i] + f.input.Pix[pixels+i] + f.input.Pix[2*pixels+i]
		clues, mean = append(clues, grey), mean+grey/pixels
		if i >= glimpseSide {
			rise := grey - clues[i-glimpseSide]
			roughness += rise * rise / pixels
		}
	}
	gain := 0.4 / float32(math.Sqrt(float64(roughness+2)))
	for i := range clues {
		clues[i] = gain * (clues[i] - mean)
	}

	// Points are measured from the middle, in units that give them about the pixels' variance.
	toClue := d.toPicture.Inverse().Then(zoom(1.0/4, -AlignedSide/8))
	points := d.face.Points
	if d.face.Mirrored {
		points = d.face.exchangedPoints()
	}
	for _, point := range points {
		point = toClue.Apply(point)
		clues = append(clues, point.X, point.Y)
	}
	// The mesh appears twice, so that how far it is believed can depend on its flag.
	trust := d.face.Presence
	for _, point := range d.meshShape.Moved(toClue) {
		clues = append(clues, point.X/2, point.Y/2, trust*point.X/2, trust*point.Y/2)
	}
	yaw := d.meshYaw * d.face.handedness() / 10
	clues = append(clues, yaw, trust*yaw, 10*trust)
	f.clues = clues
	return f.clues
}

// Example is a small face as the mesh saw it, with the shape and yaw that it has when seen from close by.
type Example struct {
	Picture *picture.Picture
	Face    Face
	Shape   Shape
	Yaw     float32
}

// FitRefiner fits the cascade step by step. It leaves each example's Face refined.
func (f *Finder) FitRefiner(examples []Example) (tables [RefinerSteps]subspace.Samples, err error) {
	descents := make([]descent, len(examples))
	for i := range examples {
		descents[i] = newDescent(&examples[i].Face)
	}
	done := make([]int, len(examples))
	for step := range tables {
		var clues, answers subspace.Samples
		var members []int
		for i, e := range examples {
			if d := &descents[i]; d.step == step && done[i] < roundCount {
				members = append(members, i)
				clues.Append(f.gatherClues(d, e.Picture))
				answers.Append(e.Shape.Moved(d.toPicture.Inverse()).Values(), []float32{e.Yaw * d.face.handedness()})
			}
		}
		regression, err := subspace.Regress(clues, answers, 30/float64(clues.Len()+1))
		if err != nil {
			return tables, err
		}
		tables[step] = regression.Table()
		predicted := regression.Apply(clues)
		for row, i := range members {
			descents[i].take(predicted.Row(row))
			done[i]++
		}
	}
	return tables, nil
}
