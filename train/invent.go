package train

import (
	"math"
	"math/rand/v2"

	"edged/inference/face"
	"edged/internal/kernel"
	"edged/internal/picture"
)

// The embedder learns a few thousand people by heart within a few passes. The faces made up here are new each time.

// guides are the mesh's landmarks by which one face is fitted to another: the middle line, then each half.
var guides = [...]int{
	10, 151, 9, 168, 6, 195, 4, 1, 2, 0, 13, 17, 18, 199, 152,
	263, 362, 386, 374, 336, 300, 334, 291, 358, 425, 346, 284, 297, 356, 323, 288, 379, 377, 434, 266,
	33, 133, 159, 145, 107, 70, 105, 61, 129, 205, 117, 54, 67, 127, 93, 58, 150, 148, 214, 36,
}

// A sheet is the aligned square with a margin around it.
const (
	sheetMargin = 40
	sheetSide   = face.AlignedSide + 2*sheetMargin
)

// sheet is a face to draw on. It is upright and turns left.
type sheet struct {
	picture.Floats
	face face.Face
}

// newSheet lays out a portrait, made wider by a factor.
func newSheet(p *portrait, widening float32) *sheet {
	var sampler picture.Sampler
	s := &sheet{}
	toPicture := picture.Affine{A: 1 / widening, C: face.AlignedSide/2 - sheetSide/2/widening, E: 1, F: -sheetMargin}.Then(p.Face.Alignment())
	s.Resize(sheetSide, sheetSide)
	sampler.Warp(&s.Floats, p.picture, toPicture, picture.Range{Scale: 1})
	s.face = p.Face.Carried(toPicture.Inverse())
	return s
}

func anySheet(p *portrait, random *rand.Rand) *sheet { return newSheet(p, 0.92+0.16*random.Float32()) }

func (s *sheet) landmarks() (points []picture.Point) {
	for _, i := range guides {
		points = append(points, s.face.Mesh[i])
	}
	return points
}

// deformed returns the sheet's pixels with some points moved.
func (s *sheet) deformed(from, to []picture.Point) *picture.Floats {
	// The deformation is smooth, so it is worked out on a grid and enlarged like a picture.
	const pitch, grid = 6, sheetSide / 6
	var sampler picture.Sampler
	var coarse, out picture.Floats
	coarse.Resize(grid, grid)
	out.Resize(sheetSide, sheetSide)
	places, weights := make([]picture.Point, sheetSide*sheetSide), make([]float32, len(to))
	for i := range grid * grid {
		face.Deformation(weights, to, picture.Point{X: (float32(i%grid) + 0.5) * pitch, Y: (float32(i/grid) + 0.5) * pitch})
		for k, w := range weights {
			coarse.Plane(0)[i] += w * from[k].X
			coarse.Plane(1)[i] += w * from[k].Y
		}
	}
	for i := range places {
		places[i] = picture.Point{X: (float32(i%sheetSide) + 0.5) / pitch, Y: (float32(i/sheetSide) + 0.5) / pitch}
	}
	sampler.Remap(&out, &coarse, places)
	for i := range places {
		places[i] = picture.Point{X: out.Plane(0)[i], Y: out.Plane(1)[i]}
	}
	sampler.Remap(&out, &s.Floats, places)
	return &out
}

// splice gives a frontal face the upper or the lower features of another, in its own complexion.
func splice(host, guest *portrait, random *rand.Rand) *sheet {
	s, other := anySheet(host, random), newSheet(guest, 1)
	features := other.deformed(other.landmarks(), s.landmarks())

	const middleY, reachX, reachY = sheetMargin + 66, 42, 46
	middleX, border := (s.face.Mesh[93].X+s.face.Mesh[323].X)/2, sheetMargin+58+26*random.Float32()
	downwards := float32(1 - 2*random.IntN(2))
	shares := make([]float32, sheetSide*sheetSide)
	for i := range shares {
		x, y := float32(i%sheetSide), float32(i/sheetSide)
		across, down := (x-middleX)/reachX, (y-middleY)/reachY
		shares[i] = ramp(2.5*(1-across*across-down*down)) * ramp(0.5+downwards*(y-border)/14)
	}
	for c := range 3 {
		own, theirs := s.Plane(c), features.Plane(c)
		gain := (kernel.Dot(shares, own) + 1) / (kernel.Dot(shares, theirs) + 1)
		for i, share := range shares {
			own[i] += share * (gain*theirs[i] - own[i])
		}
	}
	return s
}

func ramp(v float32) float32 { return min(max(v, 0), 1) }

// photo returns the sheet as a camera with another exposure and white balance would have taken it.
func (s *sheet) photo(random *rand.Rand) (*picture.Picture, *face.Face) {
	exposure := 0.12 * random.NormFloat64()
	for c := range 3 {
		gain, plane := float32(math.Exp(exposure+0.04*random.NormFloat64())), s.Plane(c)
		for i := range plane {
			plane[i] *= gain
		}
	}
	return s.Picture(picture.Range{Scale: 1}), &s.face
}
