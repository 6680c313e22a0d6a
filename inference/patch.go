package inference

import "math"

// PatchSide is the side of the picture that LKNR and the Fisher features work on. More pixels add nothing to either.
const PatchSide = FlatSide / 2

// Patch is a flattened face in log levels, with its brightness and contrast taken out.
type Patch struct {
	Values          []float32 // planar RGB
	level, contrast float32
}

// darkLevel is added before the logarithm, so that noise in the shadows is not blown up.
const darkLevel = 16

// NewPatch reduces Features.Flat. Of a turned face it keeps the near half, twice: the far half is hidden, and what
// the warp puts there is background.
func NewPatch(flat []float32, turned bool) Patch {
	const plane = PatchSide * PatchSide
	p := Patch{Values: make([]float32, 3*plane)}
	for i := range p.Values {
		corner := flat[i/PatchSide*2*FlatSide+i%PatchSide*2:]
		p.Values[i] = logLevel((corner[0] + corner[1] + corner[FlatSide] + corner[FlatSide+1]) / 4)
	}
	if turned {
		mirrorNearHalf(p.Values, PatchSide)
	}
	var count, sum, squares float32
	for y := PatchSide / 5; y < PatchSide*9/10; y++ {
		for x := PatchSide / 5; x < PatchSide*4/5; x++ {
			i := y*PatchSide + x
			grey := (p.Values[i] + p.Values[plane+i] + p.Values[2*plane+i]) / 3
			count, sum, squares = count+1, sum+grey, squares+grey*grey
		}
	}
	p.level = sum / count
	p.contrast = float32(math.Sqrt(float64(max(squares/count-p.level*p.level, 0)))) + 0.05
	for i, v := range p.Values {
		p.Values[i] = (v - p.level) / p.contrast
	}
	return p
}

// brightness is that of the middle of the face, from 0 to 255.
func (p Patch) brightness() float32 { return linearLevel(p.level) }

func logLevel(v float32) float32 { return float32(math.Log(float64(max(v, 0) + darkLevel))) }

func linearLevel(v float32) float32 { return float32(math.Exp(float64(v))) - darkLevel }

// mirrorNearHalf copies the right half of each row over the left. All faces are mirrored to turn left.
func mirrorNearHalf(rows []float32, side int) {
	for start := 0; start < len(rows); start += side {
		for x := range side / 2 {
			rows[start+x] = rows[start+side-1-x]
		}
	}
}
