package papers

import (
	"math"

	"edged/inference"
	"edged/inference/face"
	"edged/inference/subspace"
	"edged/internal/picture"
)

// The paper's faces are 160 pixels across. Ours are a fifth of that, which Fisher features do not miss, and its
// grids are scaled to match.
const paperSide, side = 160, 32

// sitting is one reading of a shot, as planar RGB.
type sitting struct {
	*shot
	face *face.Face
	// warped is in the mean frontal shape; aligned is only moved, turned and scaled. Both have even contrast.
	warped, aligned []float32
	// product is what the product gives its banks: smaller, and with the near half of a turned face mirrored.
	product []float32
}

func warpedPixels(v *sitting) []float32  { return v.warped }
func alignedPixels(v *sitting) []float32 { return v.aligned }

func productPixels(v *sitting) []float32 { return v.product }

func sideOf(faces subspace.Samples) int { return int(math.Round(math.Sqrt(float64(faces.Dim) / 3))) }

// painter cuts faces out of photos at one size, for one goroutine.
type painter struct {
	side      int
	flattener *face.Flattener
	finder    *face.Finder
	sampler   picture.Sampler
}

func (s *study) newPainter(side int) *painter {
	return &painter{side: side, flattener: face.NewFlattener(s.meanShape, side), finder: s.networks.NewFinder()}
}

func (p *painter) warp(v *sitting) []float32 {
	var flat picture.Floats
	p.finder.Flatten(&flat, p.flattener, v.photo, v.face)
	return flat.Pix
}

func (p *painter) align(v *sitting) []float32 {
	var aligned picture.Floats
	aligned.Resize(p.side, p.side)
	pitch := face.AlignedSide / float32(p.side)
	p.sampler.Warp(&aligned, v.photo, picture.Affine{A: pitch, E: pitch}.Then(v.face.Alignment()), picture.Range{Scale: 1})
	return aligned.Pix
}

// views returns a view for each reading of each shot.
func (s *study) views(shots []*shot) (views []*sitting) {
	p, products := s.newPainter(side), s.newPainter(inference.FlatSide)
	for _, shot := range shots {
		for _, f := range shot.readings {
			v := &sitting{shot: shot, face: f}
			v.product = inference.NewPatch(products.warp(v), v.angle == threeQuarter).Values
			v.warped, v.aligned = evenContrast(p.warp(v)), evenContrast(p.align(v))
			views = append(views, v)
		}
	}
	return views
}

// evenContrast takes the light out of a face: it removes the local mean of the log levels and divides by the local contrast.
func evenContrast(pixels []float32) []float32 {
	const plane, blackLevel, leastContrast = side * side, 10, 0.03
	out, energy := make([]float32, len(pixels)), make([]float32, plane)
	for i, v := range pixels {
		out[i] = float32(math.Log(float64(max(v, 0) + blackLevel)))
	}
	for c := range 3 {
		for i, mean := range blur(out[c*plane:][:plane]) {
			out[c*plane+i] -= mean
			energy[i] += out[c*plane+i] * out[c*plane+i] / 3
		}
	}
	energy = blur(energy)
	for i := range out {
		out[i] /= float32(math.Sqrt(float64(energy[i%plane]))) + leastContrast
	}
	return out
}

// blur is close to a Gaussian of two pixels.
func blur(plane []float32) []float32 {
	taps := [...]float32{0.03, 0.07, 0.12, 0.18, 0.2, 0.18, 0.12, 0.07, 0.03}
	for range 2 { // Each pass blurs the rows and transposes.
		out := make([]float32, len(plane))
		for i := range plane {
			x, y := i%side, i/side
			for k, tap := range taps {
				out[x*side+y] += tap * plane[y*side+min(max(x+k-len(taps)/2, 0), side-1)]
			}
		}
		plane = out
	}
	return plane
}

// weighted returns faces in which hair, background and the cheek that a turn hides count for little.
// All faces are mirrored to turn left, so the hidden cheek is the left one.
func weighted(faces subspace.Samples) subspace.Samples {
	side := sideOf(faces)
	weights := make([]float32, side*side)
	for i := range weights {
		u, v := 2*(float64(i%side)+0.5)/float64(side)-1, 2*(float64(i/side)+0.5)/float64(side)-1
		oval, seen := 2.5*(1.05-math.Hypot(u/0.85, v)), 1+2*u
		weights[i] = float32(min(max(oval, 0.05), 1) * min(max(seen, 0.25), 1))
	}
	out := subspace.NewSamples(faces.Len(), faces.Dim)
	for i, v := range faces.Values {
		out.Values[i] = v * weights[i%len(weights)]
	}
	return out
}
