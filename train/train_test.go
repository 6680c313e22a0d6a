package train

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"edged/inference"
	"edged/internal/people"
	"edged/internal/picture"
	"edged/internal/testkit/testmodel"
)

func quiet(string) func(int, int) { return func(int, int) {} }

// writePeople makes people out of the upper half of one built-in face and the lower half of another.
func writePeople(t *testing.T, count int) string {
	t.Helper()
	folder, all := t.TempDir(), people.All()
	for i := range count {
		upper, lower := all[i%len(all)], all[(i+i/len(all))%len(all)]
		dir := filepath.Join(folder, fmt.Sprint(i))
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		for n, view := range []people.Shot{people.Front, people.Smiling, people.Left, people.Profile} {
			mixed, other := upper.Picture(view).Fit(192).RGBA(), lower.Picture(view).Fit(192).RGBA()
			for k := range mixed.Pix {
				share := min(max(float64(k/mixed.Stride-96)/16, 0), 1)
				mixed.Pix[k] = uint8((1-share)*float64(mixed.Pix[k]) + share*float64(other.Pix[k]))
			}
			photo, err := picture.FromImage(mixed).JPEG(90)
			if err == nil {
				err = os.WriteFile(filepath.Join(dir, fmt.Sprint(n, ".jpg")), photo, 0o600)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	return folder
}

func TestTooFewPeopleAreRefusedAtOnce(t *testing.T) {
	for count, want := range map[int]string{0: "holds no people", 2: "at least 30 people"} {
		o := Options{Free: []string{writePeople(t, count)}, Cache: t.TempDir(), Progress: quiet}
		if _, _, err := Train(t.Context(), o, testmodel.Pack(t).Networks, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%d people: %v", count, err)
		}
	}
}

func TestCalibrationGivesTheChanceOfAStrangersScore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	attempts := make([]attempt, 1000)
	for i := range attempts {
		attempts[i].fair, attempts[i].genuine = true, float32(5+random.NormFloat64())
		for range 500 {
			attempts[i].impostors = append(attempts[i].impostors, float32(random.NormFloat64()))
		}
	}
	c, err := calibrate(attempts, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, z := range []float64{1.5, 2.5, 3.5, 4.5} {
		// Beyond what was measured, it must err towards a lower score.
		if got, want := float64(c.Of(float32(z))), -math.Log10(math.Erfc(z/math.Sqrt2)/2); got > want+0.1 || got < want-0.4 {
			t.Errorf("%g deviations score %g, want %g", z, got, want)
		}
	}
	if math.Abs(float64(c.Stranger)-(5-2.17)) > 0.2 {
		t.Errorf("strangers score under %g", c.Stranger)
	}
	if _, err := calibrate(attempts, inference.View(1)); err == nil {
		t.Error("a view without attempts was calibrated")
	}
}
