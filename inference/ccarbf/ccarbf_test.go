package ccarbf_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"edged/inference/ccarbf"
	"edged/inference/subspace"
)

// pairs returns two noisy views of three hidden values; the third shows in the high one only through its square.
func pairs(seed uint64, count int) (low, high subspace.Samples) {
	random := rand.New(rand.NewPCG(seed, 1))
	n := func() float32 { return float32(random.NormFloat64()) }
	for range count {
		a, b, c := n(), n(), n()
		low.Append([]float32{a + b + 0.1*n(), a - b + n(), c + 0.05*n(), 5 * n()})
		high.Append([]float32{2*a + 0.1*n(), b + 0.1*n() + 7, c*c + c})
	}
	return low, high
}

func TestCCAAgreesWithGonum(t *testing.T) {
	low, high := pairs(1, 500)
	coherent, err := ccarbf.CCA(low, high, 3, 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	var reference stat.CC
	if err := reference.CanonicalCorrelations(low.Dense(), high.Dense(), nil); err != nil {
		t.Fatal(err)
	}
	across := subspace.Covariance(coherent.Low.Apply(low), coherent.High.Apply(high))
	for k, want := range reference.CorrsTo(nil) {
		if math.Abs(coherent.Correlations[k]-want) > 1e-3 || math.Abs(across.At(k, k)-want) > 1e-3 {
			t.Errorf("pair %d: reported %g, measured %g, want %g", k, coherent.Correlations[k], across.At(k, k), want)
		}
	}
}

func meanSquare(s subspace.Samples) (sum float64) {
	for _, v := range s.Values {
		sum += float64(v * v)
	}
	return sum / float64(len(s.Values))
}

func TestInterpolationPassesThroughItsSamples(t *testing.T) {
	low, high := pairs(2, 60)
	rbf, err := ccarbf.Interpolate(low, high, 0)
	if err != nil {
		t.Fatal(err)
	}
	if e := meanSquare(rbf.Apply(low).Minus(high)); e > 1e-4 {
		t.Errorf("mean square error %g", e)
	}
}

func TestTheRBFLearnsWhatCCAMisses(t *testing.T) {
	low, high := pairs(3, 3000)
	coherent, err := ccarbf.CCA(low, high, 3, 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	cl, classes := coherent.Low.Apply(low), rand.New(rand.NewPCG(1, 1)).Perm(3000)
	rbf, err := ccarbf.Approximate(cl, coherent.High.Apply(high), subspace.KMeans(cl, classes, 40, 5, rand.New(rand.NewPCG(1, 1))), 1e-4)
	if err != nil {
		t.Fatal(err)
	}
	low, high = pairs(4, 1000)
	cl, ch := coherent.Low.Apply(low), coherent.High.Apply(high)
	linear, curved := meanSquare(coherent.Low.Weighted(coherent.Correlations).Apply(low).Minus(ch)), meanSquare(rbf.Apply(cl).Minus(ch))
	if curved > 0.6*linear {
		t.Errorf("on new samples the error is %g with the RBF and %g without", curved, linear)
	}
}
