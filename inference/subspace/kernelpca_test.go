package subspace

import (
	"math"
	"math/rand/v2"
	"testing"
)

// A very wide Gaussian kernel is linear, so its components are PCA's, up to sign and one scale.
func TestWideKernelPCAIsPCA(t *testing.T) {
	const width, dims = 1000, 3
	random, x := rand.New(rand.NewPCG(1, 2)), NewSamples(80, 6)
	for i := range x.Values {
		x.Values[i] = 1 + float32(random.NormFloat64())/float32(1+i%x.Dim)
	}
	seen, unseen := Samples{x.Dim, x.Values[:60*x.Dim]}, Samples{x.Dim, x.Values[60*x.Dim:]}
	linear, err := PCA(seen, dims)
	if err != nil {
		t.Fatal(err)
	}
	gaussian, err := FitKernelPCA(seen, dims, width)
	if err != nil {
		t.Fatal(err)
	}
	want, got := linear.Apply(unseen), gaussian.Apply(unseen)
	scale := math.Sqrt(2 * gaussian.scale)
	for i, v := range want.Values {
		if difference := math.Abs(float64(v)) - math.Abs(float64(got.Values[i]))/scale; math.Abs(difference) > 0.05 {
			t.Errorf("component %d of sample %d differs by %.3f", i%dims, i/dims, difference)
		}
	}
}
