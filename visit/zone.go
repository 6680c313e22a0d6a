package visit

import (
	"image"
	"slices"

	"edged/internal/picture"
)

// Polygon is an outline in fractions of the frame, 0 to 1.
type Polygon []picture.Point

// Zone is a named part of the frame. A face is in it when its centre is.
type Zone struct {
	Name    string
	Polygon Polygon
}

// contains counts the edges that a ray to the right crosses.
func (g Polygon) contains(p picture.Point) (inside bool) {
	for i, a := range g {
		b := g[(i+1)%len(g)]
		if (a.Y > p.Y) != (b.Y > p.Y) && p.X < a.X+(p.Y-a.Y)*(b.X-a.X)/(b.Y-a.Y) {
			inside = !inside
		}
	}
	return inside
}

func inAny(polygons []Polygon, p picture.Point) bool {
	return slices.ContainsFunc(polygons, func(g Polygon) bool { return g.contains(p) })
}

// fraction keeps a point just inside the frame, so that a polygon drawn along the edge holds it.
func fraction(p picture.Point, bounds image.Rectangle) picture.Point {
	inside := func(v float32) float32 { return min(max(v, 1e-4), 1-1e-4) }
	return picture.Point{X: inside(p.X / float32(bounds.Dx())), Y: inside(p.Y / float32(bounds.Dy()))}
}
