package picture

import "math"

// Point is a position in pixels.
type Point struct{ X, Y float32 }

// Affine is the map x' = A x + B y + C, y' = D x + E y + F.
type Affine struct{ A, B, C, D, E, F float32 }

// Apply maps p.
func (m Affine) Apply(p Point) Point {
	return Point{m.A*p.X + m.B*p.Y + m.C, m.D*p.X + m.E*p.Y + m.F}
}

// Inverse returns the map that undoes m.
func (m Affine) Inverse() Affine {
	det := m.A*m.E - m.B*m.D
	a, b, d, e := m.E/det, -m.B/det, -m.D/det, m.A/det
	return Affine{a, b, -(a*m.C + b*m.F), d, e, -(d*m.C + e*m.F)}
}

// Then returns the map that applies m first and next second.
func (m Affine) Then(next Affine) Affine {
	origin := next.Apply(Point{m.C, m.F})
	return Affine{
		next.A*m.A + next.B*m.D, next.A*m.B + next.B*m.E, origin.X,
		next.D*m.A + next.E*m.D, next.D*m.B + next.E*m.E, origin.Y,
	}
}

// Scale returns the factor by which m stretches lengths, on average.
func (m Affine) Scale() float32 {
	return float32(math.Sqrt(math.Abs(float64(m.A*m.E - m.B*m.D))))
}
