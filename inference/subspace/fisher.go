package subspace

import "gonum.org/v1/gonum/mat"

// Fisher returns the map onto the directions in which classes differ most, relative to how their members vary:
// the leading solutions of Sb w = λ (Sw + ridge·I) w. Within a class the outputs have about unit variance.
// It also returns each λ. The ridge is a multiple of Sw's mean eigenvalue.
func Fisher(x Samples, classes []int, dims int, ridge float64) (Linear, []float64, error) {
	means := ClassMeans(x, classes)
	members := map[int]int{}
	for _, c := range classes {
		members[c]++
	}
	var residuals Samples
	for i, c := range classes {
		// A class of one says nothing about variation within a class.
		if members[c] > 1 {
			residuals.Append(Samples{x.Dim, x.Row(i)}.Minus(Samples{x.Dim, means.Row(i)}).Values)
		}
	}
	if residuals.Len() == 0 || len(members) < 2 {
		return Linear{}, nil, ErrDegenerate
	}
	whitening, err := Whitening(Covariance(residuals, residuals), ridge)
	if err != nil {
		return Linear{}, nil, err
	}
	ratios, rotation, err := Leading(Sandwich(whitening, Covariance(means, means)), min(dims, len(members)-1))
	if err != nil {
		return Linear{}, nil, err
	}
	var w mat.Dense
	w.Mul(rotation, whitening)
	return Centred(&w, x.Mean()), ratios, nil
}

// ClassMeans returns, for each sample, the mean of its class.
func ClassMeans(x Samples, classes []int) Samples {
	members := map[int][]int{}
	for i, c := range classes {
		members[c] = append(members[c], i)
	}
	means := NewSamples(x.Len(), x.Dim)
	for _, rows := range members {
		mean := x.Pick(rows).Centre()
		for _, row := range rows {
			copy(means.Row(row), mean)
		}
	}
	return means
}
