package lknr_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"edged/inference/lknr"
	"edged/inference/subspace"
)

const side = 12

// pairs returns pictures of a wave, and the same wave with each level bent by a curve that no linear map undoes.
func pairs(seed uint64, count int) (posed, frontal subspace.Samples) {
	random := rand.New(rand.NewPCG(seed, 1))
	posed, frontal = subspace.NewSamples(count, side*side), subspace.NewSamples(count, side*side)
	for i := range count {
		a, b := random.Float64()*2-1, random.Float64()*2-1
		for k := range side * side {
			level := a*math.Sin(float64(k%side)/2) + b*math.Cos(float64(k/side)/3)
			posed.Row(i)[k], frontal.Row(i)[k] = float32(level), float32(level*level)
		}
	}
	return posed, frontal
}

func fit(t *testing.T, s lknr.Settings) (*lknr.Bank, *lknr.Frontaliser) {
	t.Helper()
	posed, frontal := pairs(1, 80)
	bank, err := lknr.Fit(posed, frontal, s)
	if err != nil {
		t.Fatal(err)
	}
	f, err := lknr.NewFrontaliser(s.Grid, s.Kernel, bank.Tables())
	if err != nil {
		t.Fatal(err)
	}
	return bank, f
}

func TestOnlyNonlinearKernelsFollowACurve(t *testing.T) {
	posed, frontal := pairs(2, 30)
	for _, grid := range []lknr.Grid{{Side: side, Channels: 1, Patch: 6, Step: 3}, {Side: side, Channels: 1, Patch: side, Step: 1}} {
		for _, kernel := range []lknr.Kernel{{Kind: lknr.Linear}, {Kind: lknr.Gaussian, Parameter: 4}, {Kind: lknr.Polynomial, Parameter: 2}} {
			_, f := fit(t, lknr.Settings{Grid: grid, Kernel: kernel, Lambda: 1e-3, Dims: 4})
			var squares float64
			for i := range posed.Len() {
				for k, v := range f.Draw(f.Code(posed.Row(i))) {
					squares += math.Pow(float64(v-frontal.Row(i)[k]), 2) / float64(len(posed.Values))
				}
			}
			if follows := squares < 0.005; follows == (kernel.Kind == lknr.Linear) {
				t.Errorf("%+v, %+v: mean square error %g", grid, kernel, squares)
			}
		}
	}
}

func TestFoldedFeaturesEqualThoseOfTheDrawnPicture(t *testing.T) {
	bank, f := fit(t, lknr.Settings{
		Grid: lknr.Grid{Side: side, Channels: 1, Patch: 6, Step: 2}, Kernel: lknr.Kernel{Kind: lknr.Gaussian, Parameter: 2}, Lambda: 0.01, Dims: 3,
	})
	posed, frontal := pairs(3, 20)
	features, err := subspace.PCA(frontal, 3)
	if err != nil {
		t.Fatal(err)
	}
	code, folded, drawn := f.Code(posed.Row(0)), make([]float32, 3), make([]float32, 3)
	subspace.NewProjection(bank.Fold(features).Table()).Apply(folded, code)
	subspace.NewProjection(features.Table()).Apply(drawn, f.Draw(code))
	for k := range folded {
		if math.Abs(float64(folded[k]-drawn[k])) > 1e-3 {
			t.Fatalf("folded %v, drawn %v", folded, drawn)
		}
	}
}

func TestMisshapenBanksAreRefused(t *testing.T) {
	s := lknr.Settings{Grid: lknr.Grid{Side: side, Channels: 1, Patch: 6, Step: 6}, Kernel: lknr.Kernel{Kind: lknr.Linear}, Lambda: 1, Dims: 2}
	bank, _ := fit(t, s)
	tables := bank.Tables()
	tables[2].Centres = tables[2].Centres.Pick([]int{0, 1})
	if _, err := lknr.NewFrontaliser(s.Grid, s.Kernel, tables); err == nil {
		t.Error("a bank with missing centres was accepted")
	}
	s.Grid.Step = 4
	if _, err := lknr.NewFrontaliser(s.Grid, s.Kernel, bank.Tables()); err == nil {
		t.Error("a grid that leaves pixels out was accepted")
	}
}
