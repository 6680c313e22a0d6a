package papers

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"edged/inference/face"
	"edged/inference/lknr"
	"edged/inference/subspace"
	"edged/internal/people"
	"edged/internal/picture"
	"edged/internal/testkit/testmodel"
)

func silent(string) func(int, int) { return func(int, int) {} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, path string, p *picture.Picture) {
	t.Helper()
	content, err := p.JPEG(90)
	must(t, err)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, content, 0o600))
}

func row(t *testing.T, table Table, name string) []float64 {
	t.Helper()
	i := slices.IndexFunc(table.Rows, func(r Row) bool { return r.Name == name })
	if i < 0 {
		t.Fatalf("no row %q in\n%s", name, table)
	}
	return table.Rows[i].Values
}

// likeORL writes eight loose crops into each of four folders. who says whom each shows.
func likeORL(t *testing.T, who func(folder, photo int) int) string {
	t.Helper()
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for folder := range 4 {
		for i := range 8 {
			crop := image.Rect(110, 80, 290, 300).Add(image.Pt(random.IntN(12), random.IntN(12)))
			photo := people.All()[who(folder, i)].Picture(people.Shots()[i%2]).Scaled(crop, 92, 112)
			save(t, filepath.Join(dir, fmt.Sprint("s", folder), fmt.Sprint(i, ".jpg")), photo)
		}
	}
	return dir
}

func TestORLNamesPeopleAndRepeats(t *testing.T) {
	dir := likeORL(t, func(folder, _ int) int { return folder })
	tables, err := ORL(t.Context(), dir, 1, silent)
	must(t, err)
	if best := row(t, tables[0], "Our best"); len(best) != 4 || slices.Min(best) < 90 {
		t.Errorf("got\n%s", tables[0])
	}
	again, err := ORL(t.Context(), dir, 1, silent)
	if must(t, err); !reflect.DeepEqual(again, tables) {
		t.Error("a second run differs")
	}
}

// If a probe leaked into the training, it would be named although the folders mean nothing.
func TestORLIsAtChanceWhenFoldersAreMixed(t *testing.T) {
	tables, err := ORL(t.Context(), likeORL(t, func(_, photo int) int { return photo / 2 }), 1, silent)
	must(t, err)
	for _, m := range orlMethods() {
		if row(t, tables[0], m.name)[0] > 60 {
			t.Errorf("%s knows its probes:\n%s", m.name, tables[0])
		}
	}
}

func TestWrongFoldersAreExplained(t *testing.T) {
	if _, err := ORL(t.Context(), t.TempDir(), 1, silent); err == nil || !strings.Contains(err.Error(), "a folder of photos for each person") {
		t.Errorf("ORL: %v", err)
	}
	if _, _, err := Pose(t.Context(), PoseOptions{Dir: t.TempDir()}); err == nil || !strings.Contains(err.Error(), "london and pointing04") {
		t.Errorf("Pose: %v", err)
	}
}

// likePoseSets lays the built-in people out as both sets.
func likePoseSets(t *testing.T) string {
	t.Helper()
	dir, random := t.TempDir(), rand.New(rand.NewPCG(3, 4))
	write := func(p people.Person, shots []shot) {
		for i, s := range shots {
			v := []people.Shot{people.Left, people.Right}[i%2]
			if s.angle == frontal {
				v = people.Shots()[s.sitting]
			}
			crop := image.Rect(50, 50, 350, 350).Add(image.Pt(random.IntN(9), random.IntN(9)))
			save(t, s.path, p.Picture(v).Scaled(crop, 128, 128))
		}
	}
	for i, p := range people.All() {
		write(p, londonShots(filepath.Join(dir, "london", fmt.Sprint(i))))
		if i < 2 {
			write(p, pointingShots(filepath.Join(dir, "pointing04", fmt.Sprint(i))))
		}
	}
	return dir
}

func TestPose(t *testing.T) {
	p := testmodel.Graphs(t)
	networks, err := face.Load(p.Detector, p.Mesh, nil)
	must(t, err)
	o := PoseOptions{Dir: likePoseSets(t), Find: testmodel.Load(t).Find, Networks: networks, Progress: silent}
	s, err := loadStudy(t.Context(), o)
	must(t, err)
	for fold := range folds + 1 {
		trained := s.training(fold)
		seen := peopleOf(slices.Concat(trained.frontal, trained.turned, trained.far))
		for _, probe := range slices.Concat(s.probes(s.near, fold), s.probes(s.far, fold)) {
			if slices.Contains(seen, probe.person) {
				t.Fatalf("person %d is a probe of fold %d and also trains it", probe.person, fold)
			}
		}
	}

	// The dense grids take most of the time, and run the same code.
	quick := filter(poseMethods(), func(m poseMethod) bool { return !strings.Contains(m.name, "40/10") })
	tables, sheet, err := s.run(t.Context(), quick, silent)
	must(t, err)
	// In this Pointing'04 the people are also London's, so the banks know them.
	if at45 := row(t, tables[1], "Our best LKNR")[2]; at45 < 90 {
		t.Errorf("got\n%s", tables[1])
	}
	psnr := tables[len(tables)-1]
	if virtual, warped := row(t, psnr, "Patch 80"), row(t, psnr, "The warp alone"); slices.Min(virtual) <= warped[0] {
		t.Errorf("LKNR does not come nearer to the frontal view:\n%s", psnr)
	}
	if sheet.W != 8*128 {
		t.Errorf("the sheet is %d wide", sheet.W)
	}
}

func TestAThinnedBankIsTheBankOfThatStep(t *testing.T) {
	random, posed, front := rand.New(rand.NewPCG(5, 6)), subspace.NewSamples(12, 3*side*side), subspace.NewSamples(12, 3*side*side)
	for i := range posed.Values {
		posed.Values[i], front.Values[i] = random.Float32(), random.Float32()
	}
	fit := func(step int) *lknr.Bank {
		bank, err := lknr.Fit(posed, front, regression{kind: lknr.Gaussian, patch: 80, step: step}.settings(side))
		must(t, err)
		return bank
	}
	if !reflect.DeepEqual(thinned(fit(20), 2).Tables(), fit(40).Tables()) {
		t.Error("they differ")
	}
}

func TestMeanPSNR(t *testing.T) {
	truth := subspace.NewSamples(2, 2)
	if got := meanPSNR(subspace.Samples{Dim: 2, Values: []float32{25.5, -25.5, 2.55, 2.55}}, truth); math.Abs(got-30) > 1e-3 {
		t.Errorf("the mean of 20 dB and 40 dB is given as %v", got)
	}
}
