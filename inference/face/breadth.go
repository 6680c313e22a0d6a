package face

import "math"

// The frontal faces of the training sets have a Breadth from 0.84 to 1.04. A 16:9 view that is sent as 4:3 takes the
// usual one to 0.78, and the reverse to 1.16.
const (
	UsualBreadth              = 0.93
	leastBreadth, mostBreadth = 0.83, 1.12
)

// Breadth is how far the landmarks spread across, over how far they spread down.
func (f *Face) Breadth() float32 {
	var x, y, xx, yy float32
	for _, p := range f.AlignedShape() {
		x, y, xx, yy = x+p.X, y+p.Y, xx+p.X*p.X, yy+p.Y*p.Y
	}
	return float32(math.Sqrt(float64((xx - x*x/ShapePoints) / (yy - y*y/ShapePoints))))
}

// Squeezed reports whether a frontal face has a shape that nobody has, as when a camera's pixels are not square.
func (f *Face) Squeezed() bool {
	breadth := f.Breadth()
	return f.Turn() < SurelyFrontal && (breadth < leastBreadth || breadth > mostBreadth)
}

// Level reports whether the eyes are within 45° of level, with the mouth below them.
func (d *Detection) Level() bool { return real(d.across()) > math.Sqrt2/2 }
