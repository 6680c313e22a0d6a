package aim

import (
	"image"
	"math"
	"strings"
	"testing"

	"edged/inference"
	"edged/internal/people"
	"edged/internal/picture"
	"edged/internal/testkit/testmodel"
)

// relit scales the levels within a rectangle, and makes those outside it white if it is smaller than the picture.
func relit(p *picture.Picture, within image.Rectangle, gain float64) *picture.Picture {
	lit := p.RGBA()
	for i, level := range lit.Pix {
		if at := image.Pt(i/4%p.W, i/4/p.W); i%4 == 3 || !at.In(within) {
			lit.Pix[i] = 255
		} else {
			lit.Pix[i] = uint8(min(255, gain*float64(level)))
		}
	}
	return picture.FromImage(lit)
}

func leaning(p *picture.Picture, degrees float64) *picture.Picture {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	s, c, middle := float32(sin), float32(cos), float32(p.W)/2
	var out picture.Floats
	out.Resize(p.W, p.H)
	levels := picture.Range{Scale: 1}
	new(picture.Sampler).Warp(&out, p, picture.Affine{A: c, B: s, C: middle * (1 - c - s), D: -s, E: c, F: middle * (1 + s - c)}, levels)
	return out.Picture(levels)
}

func TestEachFaultOfAViewIsNamedAndNoOther(t *testing.T) {
	model := testmodel.Load(t)
	cropOf := func(photo *picture.Picture) *picture.Picture { return inference.Crop(photo, model.Find(photo)[0].Box) }
	for advice, view := range map[string]func(people.Person, *picture.Picture) *picture.Picture{
		"":       func(_ people.Person, p *picture.Picture) *picture.Picture { return p },
		"closer": func(_ people.Person, p *picture.Picture) *picture.Picture { return p.Fit(75) },
		"lean":   func(_ people.Person, p *picture.Picture) *picture.Picture { return leaning(p, 25) },
		"the side": func(who people.Person, _ *picture.Picture) *picture.Picture {
			return cropOf(who.Picture(people.Profile))
		},
		"too dark":   func(_ people.Person, p *picture.Picture) *picture.Picture { return relit(p, p.Bounds(), 0.2) },
		"washed out": func(_ people.Person, p *picture.Picture) *picture.Picture { return relit(p, p.Bounds(), 1.9) },
		"bright back": func(_ people.Person, p *picture.Picture) *picture.Picture {
			return relit(p, p.Bounds().Inset(p.W/5), 0.3)
		},
	} {
		judge := New(nil)
		for _, who := range []people.Person{people.Ada, people.Ben, people.Cleo} {
			if judge.Of("front") != nil {
				t.Fatal("too few visits were judged")
			}
			m, err := measureCrop(model, view(who, cropOf(who.Picture(people.Front))))
			if err != nil {
				t.Fatalf("%s: %v", advice, err)
			}
			judge.add("front", m)
		}
		var faults []string
		for _, finding := range judge.Of("front").Findings {
			if !finding.Good {
				faults = append(faults, finding.Text)
			}
		}
		if len(faults) != min(len(advice), 1) || !strings.Contains(strings.Join(faults, ""), advice) {
			t.Errorf("want %q, got %q from %+v", advice, faults, judge.measures)
		}
	}
}

func TestOldVisitsGiveWayOnceTheCameraIsMoved(t *testing.T) {
	judge := New(nil)
	for i := range 100 + keptVisits/2 + 1 {
		judge.add("front", measure{size: 20 + 40*float64(i/100)})
	}
	if got := judge.Of("front"); !got.Findings[0].Good || got.Visits != keptVisits {
		t.Errorf("got %+v", got)
	}
}
