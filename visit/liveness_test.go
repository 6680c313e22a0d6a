package visit

import (
	"image"
	"testing"

	"edged/inference"
	"edged/inference/face"
	"edged/internal/people"
	"edged/internal/picture"
	"edged/internal/testkit/testmodel"
)

// tinted returns a picture as a night camera gives it: one plane, in one tint.
func tinted(p *picture.Picture, red, blue float32) *picture.Picture {
	rgba := p.RGBA()
	for i := 0; i < len(rgba.Pix); i += 4 {
		level := float32(rgba.Pix[i+1])
		rgba.Pix[i], rgba.Pix[i+2] = uint8(red*level), uint8(blue*level)
	}
	return picture.FromImage(rgba).YCbCr420()
}

func TestThePictureCheckIsAskedOnlyWhereItCanTell(t *testing.T) {
	testmodel.SkipOnStandIn(t)
	day, box := people.Ada.Picture(people.Front), face.Box{X: 125, Y: 130, W: 150, H: 150}
	greyPrint := day.Canvas()
	greyPrint.Paste(box.Rect(), tinted(day, 1, 1).Crop(box.Rect()))
	for name, c := range map[string]struct {
		picture *picture.Picture
		box     face.Box
		flaw    inference.Flaw
		asked   bool
	}{
		"by day":                 {day, box, inference.Flawless, true},
		"a grey print by day":    {greyPrint.Picture(), box, inference.Flawless, true},
		"in grey":                {tinted(day, 1, 1), box, inference.Flawless, false},
		"in one tint":            {tinted(day, 0.9, 0.6), box, inference.Flawless, false},
		"in the dark":            {day, box, inference.Dark, false},
		"a tiny face":            {day, face.Square(box.Centre(), 14), inference.Small, false},
		"with nothing around it": {day.Crop(image.Rect(115, 120, 285, 290)), face.Box{X: 10, Y: 10, W: 150, H: 150}, inference.Flawless, false},
	} {
		if _, asked := liveChance(testmodel.Load(t), c.picture, c.box, c.flaw); asked != c.asked {
			t.Errorf("%s: asked = %v", name, asked)
		}
	}
}

func TestLiveness(t *testing.T) {
	const skipped = -1
	for name, c := range map[string]struct {
		chances    []float32
		now, atEnd nature
	}{
		"never asked":                     {[]float32{skipped}, live, live},
		"a live face waits for nothing":   {[]float32{0.4}, live, live},
		"one low chance":                  {[]float32{0.001}, suspect, depicted},
		"one doubtful chance":             {[]float32{0.05}, suspect, live},
		"a print":                         {[]float32{0.001, 0.03, 0.002}, depicted, depicted},
		"doubt is not enough":             {[]float32{0.05, 0.03, 0.08}, live, live},
		"one bad frame":                   {[]float32{0.9, 0.9, 0.001}, live, live},
		"a print's one good frame":        {[]float32{0.001, 0.001, 0.001, 0.9, 0.3}, depicted, depicted},
		"a person after all":              {[]float32{0.001, 0.001, 0.001, 0.9, 0.9, 0.9}, live, live},
		"no waiting for impossible looks": {[]float32{0.05, skipped, skipped}, live, live},
	} {
		var l liveness
		for _, chance := range c.chances {
			if chance == skipped {
				l.skip()
			} else {
				l.add(chance)
			}
		}
		if now, atEnd := l.nature(false), l.nature(true); now != c.now || atEnd != c.atEnd {
			t.Errorf("%s: %v now and %v at the end", name, now, atEnd)
		}
	}
}
