// Package subspace fits and applies linear maps: ridge regression, PCA and Fisher discriminants.
//
// Fitting works on Samples and gives a Linear, in float64. Only the products of samples, which are most of the work,
// run in float32, in blocks that are summed in float64. A Projection is a Linear made ready for the device.
package subspace

import (
	"runtime"
	"sync"

	"gonum.org/v1/gonum/mat"

	"edged/internal/kernel"
)

// Samples is a list of vectors of one length. The zero value is empty, and takes its length from the first Append.
type Samples struct {
	Dim    int
	Values []float32
}

// NewSamples returns count vectors of zeros.
func NewSamples(count, dim int) Samples { return Samples{dim, make([]float32, count*dim)} }

// Len returns the number of vectors.
func (s Samples) Len() int { return len(s.Values) / max(s.Dim, 1) }

// Row returns a vector, sharing its memory.
func (s Samples) Row(i int) []float32 { return s.Values[i*s.Dim:][:s.Dim:s.Dim] }

// Append adds one vector, made of the parts end to end.
func (s *Samples) Append(parts ...[]float32) {
	before := len(s.Values)
	for _, part := range parts {
		s.Values = append(s.Values, part...)
	}
	s.Dim = len(s.Values) - before
}

// Pick returns a copy of the given rows.
func (s Samples) Pick(rows []int) Samples {
	picked := NewSamples(len(rows), s.Dim)
	for i, row := range rows {
		copy(picked.Row(i), s.Row(row))
	}
	return picked
}

// Minus returns the differences, row by row.
func (s Samples) Minus(o Samples) Samples {
	difference := NewSamples(s.Len(), s.Dim)
	for i, v := range s.Values {
		difference.Values[i] = v - o.Values[i]
	}
	return difference
}

// Mean returns the mean vector.
func (s Samples) Mean() []float64 {
	mean := make([]float64, s.Dim)
	for i := range s.Len() {
		for k, v := range s.Row(i) {
			mean[k] += float64(v)
		}
	}
	for k := range mean {
		mean[k] /= float64(s.Len())
	}
	return mean
}

// Centre returns the mean vector in float32.
func (s Samples) Centre() []float32 { return FromRows(mat.NewVecDense(s.Dim, s.Mean())).Values }

// Dense returns the vectors as the rows of a float64 matrix.
func (s Samples) Dense() *mat.Dense {
	values := make([]float64, len(s.Values))
	for i, v := range s.Values {
		values[i] = float64(v)
	}
	return mat.NewDense(s.Len(), s.Dim, values)
}

// FromRows returns the rows of a matrix as samples.
func FromRows(m mat.Matrix) Samples {
	rows, columns := m.Dims()
	s := NewSamples(rows, columns)
	for i := range s.Values {
		s.Values[i] = float32(m.At(i/columns, i%columns))
	}
	return s
}

// Products returns, for each vector of s, its products with every vector of o.
func (s Samples) Products(o Samples) Samples { return s.times(o.transposed()) }

// times is the matrix product, on all cores.
func (s Samples) times(o Samples) Samples {
	product := NewSamples(s.Len(), o.Dim)
	addProduct(product, s, o)
	return product
}

func addProduct(sum, a, b Samples) {
	var group sync.WaitGroup
	// Each element is summed by one goroutine, so the result does not depend on how many there are.
	share := (a.Len()/runtime.GOMAXPROCS(0)/48 + 1) * 48
	for from := 0; from < a.Len(); from += share {
		rows := min(share, a.Len()-from)
		group.Go(func() {
			kernel.MatMul(sum.Values[from*b.Dim:][:rows*b.Dim], a.Values[from*a.Dim:][:rows*a.Dim], b.Values, rows, a.Dim, b.Dim)
		})
	}
	group.Wait()
}

func (s Samples) transposed() Samples {
	return Samples{s.Len(), kernel.Transposed(s.Values, s.Len(), s.Dim)}
}

// centred returns a run of rows less the mean.
func (s Samples) centred(from, to int, mean []float64) Samples {
	out := NewSamples(to-from, s.Dim)
	for i := from; i < to; i++ {
		row := out.Row(i - from)
		for k, v := range s.Row(i) {
			row[k] = v - float32(mean[k])
		}
	}
	return out
}

// Covariance returns the covariance of each element of a with each element of b.
func Covariance(a, b Samples) *mat.Dense {
	const block = 4096
	meanA, meanB := a.Mean(), b.Mean()
	sum := make([]float64, a.Dim*b.Dim)
	for from := 0; from < a.Len(); from += block {
		to := min(from+block, a.Len())
		for i, v := range a.centred(from, to, meanA).transposed().times(b.centred(from, to, meanB)).Values {
			sum[i] += float64(v) / float64(a.Len())
		}
	}
	return mat.NewDense(a.Dim, b.Dim, sum)
}
