package subspace_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"edged/inference/subspace"
)

// normal returns samples whose element k has the deviation given for k.
func normal(random *rand.Rand, count, dim int, deviation func(k int) float64) subspace.Samples {
	x := subspace.NewSamples(count, dim)
	for i := range x.Values {
		x.Values[i] = float32(3 + deviation(i%dim)*random.NormFloat64())
	}
	return x
}

func one(int) float64 { return 1 }

func TestCovarianceAgreesWithGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][2]int{{2, 1}, {17, 5}, {100, 49}, {9000, 7}} {
		x := normal(random, shape[0], shape[1], one)
		var want mat.SymDense
		stat.CovarianceMatrix(&want, x.Dense(), nil)
		want.ScaleSym(float64(shape[0]-1)/float64(shape[0]), &want)
		if !mat.EqualApprox(subspace.Covariance(x, x), &want, 1e-4) {
			t.Errorf("%v: the covariance differs", shape)
		}
	}
}

func TestPCAFindsTheVariancesOfASteepSpectrum(t *testing.T) {
	for _, shape := range [][2]int{{400, 120}, {40, 300}} {
		x := normal(rand.New(rand.NewPCG(3, 4)), shape[0], shape[1], func(k int) float64 { return 1000 / math.Pow(float64(k+1), 1.5) })
		pca, err := subspace.PCA(x, 30)
		if err != nil {
			t.Fatal(err)
		}
		want, _, err := subspace.Leading(subspace.Covariance(x, x), 30)
		if err != nil {
			t.Fatal(err)
		}
		y := pca.Apply(x)
		got := subspace.Covariance(y, y)
		for k := range want {
			if math.Abs(got.At(k, k)/want[k]-1) > 0.03 {
				t.Errorf("%v: component %d has variance %g, want %g", shape, k, got.At(k, k), want[k])
			}
		}
	}
}

func TestRegressRecoversAMapAndItsProjectionAgrees(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	truth := subspace.Linear{W: normal(random, 3, 11, one).Dense(), B: mat.NewVecDense(3, []float64{1, -2, 5})}
	x := normal(random, 300, 11, one)
	y := truth.Apply(x)
	fitted, err := subspace.Regress(x, y, 1e-9)
	if err != nil {
		t.Fatal(err)
	}
	if !mat.EqualApprox(fitted.W, truth.W, 1e-3) || !mat.EqualApprox(fitted.B, truth.B, 1e-2) {
		t.Errorf("fitted %v + %v", mat.Formatted(fitted.W), mat.Formatted(fitted.B))
	}
	got := make([]float32, 3)
	subspace.NewProjection(fitted.Table()).Apply(got, x.Row(7))
	if !slices.EqualFunc(got, y.Row(7), func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-2 }) {
		t.Errorf("the projection gives %v, want %v", got, y.Row(7))
	}
}

func TestFisherIgnoresLoudNoiseWithinClasses(t *testing.T) {
	x := normal(rand.New(rand.NewPCG(7, 8)), 400, 2, func(k int) float64 { return []float64{50, 0.1}[k] })
	classes := make([]int, x.Len())
	for i := range classes {
		classes[i] = i % 4
		x.Row(i)[1] += float32(classes[i])
	}
	fisher, _, err := subspace.Fisher(x, classes, 1, 0)
	if err != nil {
		t.Fatal(err)
	}
	if noise, signal := math.Abs(fisher.W.At(0, 0)), math.Abs(fisher.W.At(0, 1)); noise > signal/1000 {
		t.Errorf("weight %g on the noise and %g on the signal", noise, signal)
	}
	if _, _, err := subspace.Fisher(x, make([]int, x.Len()), 1, 0); !errors.Is(err, subspace.ErrDegenerate) {
		t.Errorf("one class: %v", err)
	}
}

func TestKMeansKeepsNoCentreOfOneClass(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	x, classes := normal(random, 300, 2, one), make([]int, 300)
	for i := range classes {
		if classes[i] = i; i < 100 {
			classes[i] = 0
			x.Row(i)[0] += 100
		}
	}
	centres := subspace.KMeans(x, classes, 12, 5, random)
	if centres.Len() == 0 {
		t.Fatal("no centres")
	}
	for i := range centres.Len() {
		if centres.Row(i)[0] > 95 {
			t.Errorf("centre %v is class 0's own", centres.Row(i))
		}
	}
}
