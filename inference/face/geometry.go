package face

import (
	"math"

	"edged/internal/picture"
)

// Points are complex numbers here, since a similarity transform is then one multiplication and one addition.

func asComplex(p picture.Point) complex64 { return complex(p.X, p.Y) }

func length(v complex64) float32 { return float32(math.Hypot(float64(real(v)), float64(imag(v)))) }

func conjugate(v complex64) complex64 { return complex(real(v), -imag(v)) }

// similarity returns the map p → gain·p + shift, or p → gain·conj(p) + shift if mirrored.
func similarity(gain, shift complex64, mirrored bool) picture.Affine {
	m := picture.Affine{A: real(gain), B: -imag(gain), C: real(shift), D: imag(gain), E: real(gain), F: imag(shift)}
	if mirrored {
		m.B, m.E = -m.B, -m.E
	}
	return m
}

// window returns the map from a square network input to the picture: upright on the face and span face sizes wide.
func (d *Detection) window(side int, span float32, mirrored bool) picture.Affine {
	gain := d.across() * complex(span*d.Box.Size()/float32(side), 0)
	middle := complex(float32(side)/2, float32(side)/2)
	if mirrored {
		gain, middle = -gain, conjugate(middle)
	}
	return similarity(gain, asComplex(d.Box.Centre())-gain*middle, mirrored)
}

// Fit returns the similarity transform that takes the points from nearest to the points to, by least squares.
func Fit(from, to []picture.Point, mirrored bool) picture.Affine {
	source := func(i int) complex64 {
		if mirrored {
			return conjugate(asComplex(from[i]))
		}
		return asComplex(from[i])
	}
	var fromMean, toMean, product, spread complex64
	count := complex(float32(len(from)), 0)
	for i := range from {
		fromMean += source(i) / count
		toMean += asComplex(to[i]) / count
	}
	for i := range from {
		centred := source(i) - fromMean
		product += conjugate(centred) * (asComplex(to[i]) - toMean)
		spread += conjugate(centred) * centred
	}
	gain := product / spread
	return similarity(gain, toMean-gain*fromMean, mirrored)
}

func degrees(opposite, adjacent float32) float32 {
	return float32(math.Atan2(float64(opposite), float64(adjacent)) * 180 / math.Pi)
}
