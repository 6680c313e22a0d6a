package face

import "edged/internal/picture"

// Flattener warps faces to one mean frontal shape, so that a pixel shows the same part of every face in every pose.
// It is immutable.
type Flattener struct {
	side    int
	weights [][ShapePoints]float32 // each pixel's place, as a weighted sum of the shape's points
}

// NewFlattener returns the warp to side × side pixels of the aligned square, in which the mean shape is given.
// It is the affine moving-least-squares deformation of Schaefer, McPhail and Warren: exact at the landmarks like a
// warp by triangles, but it also reaches the hair and ears beyond them.
func NewFlattener(mean Shape, side int) *Flattener {
	f := &Flattener{side, make([][ShapePoints]float32, side*side)}
	pitch := float32(AlignedSide) / float32(side)
	for i := range f.weights {
		pixel := complex((float32(i%side)+0.5)*pitch, (float32(i/side)+0.5)*pitch)
		var nearness [ShapePoints]float32
		var total float32
		var centre complex64
		for k, p := range mean {
			v := asComplex(p) - pixel
			squared := real(v)*real(v) + imag(v)*imag(v) + 9
			nearness[k] = 1e4 / (squared * squared)
			total += nearness[k]
			centre += complex(nearness[k], 0) * asComplex(p)
		}
		centre /= complex(total, 0)
		var xx, xy, yy float32
		for k, p := range mean {
			v := asComplex(p) - centre
			xx, xy, yy = xx+nearness[k]*real(v)*real(v), xy+nearness[k]*real(v)*imag(v), yy+nearness[k]*imag(v)*imag(v)
		}
		v, determinant := pixel-centre, xx*yy-xy*xy
		slopeX, slopeY := (yy*real(v)-xy*imag(v))/determinant, (xx*imag(v)-xy*real(v))/determinant
		for k, p := range mean {
			f.weights[i][k] = nearness[k] * (1/total + slopeX*(p.X-real(centre)) + slopeY*(p.Y-imag(centre)))
		}
	}
	return f
}

// Flatten sets dst to the face in the mean shape, with levels from 0 to 255. A face that turns right comes out mirrored.
func (f *Finder) Flatten(dst *picture.Floats, flattener *Flattener, p *picture.Picture, found *Face) {
	// The ear of a turned face lies outside the aligned square, so half as much again is read, at dst's resolution.
	side := flattener.side
	toPicture := zoom(AlignedSide/float32(side), -AlignedSide/4).Then(found.Alignment())
	f.input.Resize(side*3/2, side*3/2)
	f.sampler.Warp(&f.input, p, toPicture, picture.Range{Scale: 1})

	shape := found.Shape.Moved(toPicture.Inverse())
	f.places = f.places[:0]
	for i := range flattener.weights {
		var place picture.Point
		for k, weight := range &flattener.weights[i] {
			place.X, place.Y = place.X+weight*shape[k].X, place.Y+weight*shape[k].Y
		}
		f.places = append(f.places, place)
	}
	dst.Resize(side, side)
	f.sampler.Remap(dst, &f.input, f.places)
}
