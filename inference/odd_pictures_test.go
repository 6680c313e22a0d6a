package inference_test

import (
	"image"
	"image/draw"
	"testing"

	"edged/inference"
	"edged/internal/people"
	"edged/internal/picture"
	"edged/internal/testkit/testmodel"
)

func TestASqueezedFaceIsNeverClearlySeen(t *testing.T) {
	m := testmodel.Load(t)
	for _, photo := range []*picture.Picture{people.Ada.Picture(people.Front), people.Ben.Picture(people.Smiling)} {
		for width, want := range map[int]inference.Flaw{100: inference.Squeezed, 138: inference.Squeezed, 200: inference.Flawless, 290: inference.Squeezed} {
			p := photo.Scaled(photo.Bounds(), width, 200)
			if got := m.Look(p, &m.Find(p)[0], false).Flaw; got != want {
				t.Errorf("at %d×200 the flaw is %q, want %q", width, got, want)
			}
		}
	}
}

func TestSmallFacesAreFoundInALargePhoto(t *testing.T) {
	canvas, small := image.NewRGBA(image.Rect(0, 0, 4000, 2000)), people.Ada.Picture(people.Front).Fit(56).RGBA()
	for i := range 12 {
		draw.Draw(canvas, small.Rect.Add(image.Pt(100+311*i, 50+157*i)), small, image.Point{}, draw.Src)
	}
	if faces := testmodel.Load(t).Find(picture.FromImage(canvas)); len(faces) != 12 {
		t.Errorf("found %d faces of 12", len(faces))
	}
}
