package subspace

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// KernelPCA is PCA in the feature space of the Gaussian kernel exp(−‖a − b‖² / (width · v)), where v is the
// samples' total variance, after Schölkopf, Smola and Müller.
type KernelPCA struct {
	samples Samples
	scale   float64
	axes    Linear // from the kernel's values against the samples
}

// FitKernelPCA finds the leading components. It solves an eigenproblem as large as the samples are many.
func FitKernelPCA(x Samples, dims int, width float64) (*KernelPCA, error) {
	n, variance := x.Len(), 0.0
	if n < 2 {
		return nil, ErrDegenerate
	}
	for _, square := range x.centred(0, n, x.Mean()).squaredLengths() {
		variance += float64(square) / float64(n)
	}
	if variance == 0 {
		return nil, ErrDegenerate
	}
	k := &KernelPCA{samples: x, scale: 1 / (width * variance)}
	gram := k.against(x)
	means, total := gram.Mean(), 0.0
	for _, mean := range means {
		total += mean / float64(n)
	}
	var centred mat.Dense
	centred.Apply(func(i, j int, v float64) float64 { return v - means[i] - means[j] + total }, gram.Dense())
	values, vectors, err := Leading(&centred, min(dims, n-1))
	if err != nil {
		return nil, err
	}
	for i, value := range values {
		values[i] = 1 / math.Sqrt(max(value, 1e-9))
	}
	// Each vector sums to zero, so a new sample's own mean need not be taken out.
	k.axes = Centred(vectors, means).Weighted(values)
	return k, nil
}

// Apply maps every sample.
func (k *KernelPCA) Apply(x Samples) Samples { return k.axes.Apply(k.against(x)) }

func (k *KernelPCA) against(x Samples) Samples {
	values := x.SquaredDistances(k.samples)
	for i, d := range values.Values {
		values.Values[i] = float32(math.Exp(-k.scale * float64(d)))
	}
	return values
}
