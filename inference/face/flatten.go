package face

import "edged/internal/picture"

// Flattener warps faces to one mean frontal shape, so that a pixel shows the same part of every face in every pose.
// It is immutable.
type Flattener struct {
	side    int
	weights [][ShapePoints]float32 // each pixel's place, as a weighted sum of the shape's points
}

// NewFlattener returns the warp to side × side pixels of the aligned square, in which the mean shape is given.
func NewFlattener(mean Shape, side int) *Flattener {
	f := &Flattener{side, make([][ShapePoints]float32, side*side)}
	pitch := float32(AlignedSide) / float32(side)
	for i := range f.weights {
		Deformation(f.weights[i][:], mean[:], picture.Point{X: (float32(i%side) + 0.5) * pitch, Y: (float32(i/side) + 0.5) * pitch})
	}
	return f
}

// Deformation sets the weights by which a pixel follows some landmarks when those move. It is the affine
// moving-least-squares deformation of Schaefer, McPhail and Warren: exact at the landmarks like a warp by triangles,
// but it also reaches the hair and ears beyond them.
func Deformation(weights []float32, landmarks []picture.Point, pixel picture.Point) {
	var total float32
	var centre picture.Point
	for k, p := range landmarks {
		squared := (p.X-pixel.X)*(p.X-pixel.X) + (p.Y-pixel.Y)*(p.Y-pixel.Y) + 9
		weights[k] = 1e4 / (squared * squared)
		total, centre.X, centre.Y = total+weights[k], centre.X+weights[k]*p.X, centre.Y+weights[k]*p.Y
	}
	centre.X, centre.Y = centre.X/total, centre.Y/total
	var xx, xy, yy float32
	for k, p := range landmarks {
		x, y := p.X-centre.X, p.Y-centre.Y
		xx, xy, yy = xx+weights[k]*x*x, xy+weights[k]*x*y, yy+weights[k]*y*y
	}
	x, y, determinant := pixel.X-centre.X, pixel.Y-centre.Y, xx*yy-xy*xy
	slopeX, slopeY := (yy*x-xy*y)/determinant, (xx*y-xy*x)/determinant
	for k, p := range landmarks {
		weights[k] *= 1/total + slopeX*(p.X-centre.X) + slopeY*(p.Y-centre.Y)
	}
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
