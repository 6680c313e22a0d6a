package subspace

import (
	"math/rand/v2"
	"slices"

	"edged/internal/kernel"
)

// KMeans returns up to count cluster centres. A centre is kept only if its members come from at least leastClasses
// classes, so that none gives away one class's own vector.
func KMeans(x Samples, classes []int, count, leastClasses int, random *rand.Rand) Samples {
	const rounds = 8
	distinct := len(slices.Compact(slices.Sorted(slices.Values(classes))))
	centres := x.Pick(random.Perm(x.Len())[:min(count, distinct/leastClasses)])
	for round := 0; round < rounds && centres.Len() > 0; round++ {
		members := make([][]int, centres.Len())
		distances := x.SquaredDistances(centres)
		for i := range x.Len() {
			row := distances.Row(i)
			nearest := slices.Index(row, slices.Min(row))
			members[nearest] = append(members[nearest], i)
		}
		centres = Samples{Dim: x.Dim}
		for _, rows := range members {
			seen := map[int]bool{}
			for _, row := range rows {
				seen[classes[row]] = true
			}
			// Young clusters get two rounds to grow.
			if len(seen) >= leastClasses || round < 2 && len(rows) > 0 {
				centres.Append(x.Pick(rows).Centre())
			}
		}
	}
	return centres
}

// SquaredDistances returns, for each vector of s, its squared distance from every vector of o.
func (s Samples) SquaredDistances(o Samples) Samples {
	distances, others := s.Products(o), o.squaredLengths()
	for i, own := range s.squaredLengths() {
		toDistances(distances.Row(i), own, others)
	}
	return distances
}

func (s Samples) squaredLengths() []float32 {
	squares := make([]float32, s.Len())
	for i := range squares {
		squares[i] = kernel.Dot(s.Row(i), s.Row(i))
	}
	return squares
}

func toDistances(products []float32, own float32, others []float32) {
	for k, other := range others {
		products[k] = max(own+other-2*products[k], 0)
	}
}

// Centres compares one vector at a time with a fixed list.
type Centres struct {
	matrix  *kernel.Matrix
	squares []float32
}

// NewCentres prepares the list.
func NewCentres(s Samples) *Centres {
	return &Centres{kernel.NewMatrix(s.Len(), s.Dim, s.Values), s.squaredLengths()}
}

// Len returns the number of centres.
func (c *Centres) Len() int { return len(c.squares) }

// Products sets dst to x's product with each centre.
func (c *Centres) Products(dst, x []float32) { c.matrix.Apply(dst, x) }

// SquaredDistances sets dst to x's squared distance from each centre.
func (c *Centres) SquaredDistances(dst, x []float32) {
	c.Products(dst, x)
	toDistances(dst, kernel.Dot(x, x), c.squares)
}
