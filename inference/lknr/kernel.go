package lknr

import (
	"math"

	"edged/inference/subspace"
)

// Kind names one of the paper's three kernels.
type Kind string

// The kernels. Fit scales patches so that their mean squared length is one, which gives Parameter a fixed meaning.
const (
	Linear     Kind = "linear"     // a·b
	Polynomial Kind = "polynomial" // (a·b + polynomialOffset)^Parameter
	Gaussian   Kind = "gaussian"   // exp(−‖a − b‖² / Parameter)
)

// A fractional degree needs a positive base, and centred patches have negative products.
const polynomialOffset = 4

// Kernel is κ.
type Kernel struct {
	Kind      Kind
	Parameter float64
}

// against sets dst to κ(centre, x) for each centre.
func (k Kernel) against(dst []float32, centres *subspace.Centres, x []float32) {
	switch k.Kind {
	case Gaussian:
		centres.SquaredDistances(dst, x)
		for i, d := range dst {
			dst[i] = float32(math.Exp(-float64(d) / k.Parameter))
		}
	case Polynomial:
		centres.Products(dst, x)
		for i, product := range dst {
			dst[i] = float32(math.Pow(max(float64(product)+polynomialOffset, 0), k.Parameter))
		}
	case Linear:
		centres.Products(dst, x)
	}
}

func (k Kernel) all(centres, x subspace.Samples) subspace.Samples {
	prepared, s := subspace.NewCentres(centres), subspace.NewSamples(x.Len(), centres.Len())
	for i := range x.Len() {
		k.against(s.Row(i), prepared, x.Row(i))
	}
	return s
}
