package gallery

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"testing"

	"edged/inference"
	"edged/internal/event"
	"edged/internal/people"
	"edged/internal/picture"
	"edged/internal/testkit/testmodel"
)

func dimmed(p *picture.Picture, by uint8) *picture.Picture {
	pixels := p.RGBA()
	for i := range pixels.Pix {
		if i%4 != 3 {
			pixels.Pix[i] /= by
		}
	}
	return picture.FromImage(pixels)
}

func masked(m *inference.Model, p *picture.Picture) *picture.Picture {
	pixels, box := p.RGBA(), m.Find(p)[0].Box.Rect()
	box.Min.Y += box.Dy() * 45 / 100
	draw.Draw(pixels, box.Inset(box.Dx()/14).Add(image.Pt(0, box.Dy()/14)).Union(box.Inset(box.Dx()/14)), image.NewUniform(color.RGBA{150, 190, 220, 255}), image.Point{}, draw.Src)
	return picture.FromImage(pixels)
}

func TestPoorPhotosAreRefusedWithTheCause(t *testing.T) {
	g, front := withPeople(t), people.Ada.Picture(people.Front)
	tiny := front.Fit(32)
	for flaw, photo := range map[inference.Flaw]*picture.Picture{inference.Dark: dimmed(front, 9), inference.Blurred: tiny.Scaled(tiny.Bounds(), 200, 200)} {
		_, err := g.Enroll(t.Context(), Enrolment{Name: "Ada", Photo: photo})
		if poor, ok := errors.AsType[*PoorPhotoError](err); !ok || poor.Flaw != flaw {
			t.Errorf("%s: %v", flaw, err)
		}
	}
	g.lists()
}

func TestAMaskIsRefusedAndHarmlessIfForced(t *testing.T) {
	testmodel.SkipOnStandIn(t)
	g := withPeople(t, people.Ben)
	m := g.options.Model
	e := Enrolment{Name: "Ada", Photo: masked(m, people.Ada.Picture(people.Front))}
	if _, err := g.Enroll(t.Context(), e); !errors.As(err, new(*PoorPhotoError)) {
		t.Fatal(err)
	}
	e.Force = true
	_, err := g.Enroll(t.Context(), e)
	must(t, err)
	for _, who := range people.All()[1:] {
		p := masked(m, who.Picture(people.Smiling))
		// Nobody in a mask is a stranger for sure, since the owner might be.
		if match := g.Index().Match(m.Describe(p, &m.Find(p)[0]), Normal); match.Decision == event.Unknown || match.Decision == event.Known && match.Name != who.Name() {
			t.Errorf("%s in a mask: %+v", who, match)
		}
	}
}

func TestAStrangersDimOrTurnedPhotoJoinsNobody(t *testing.T) {
	g := withPeople(t, people.Ada)
	for _, photo := range []*picture.Picture{dimmed(people.Finn.Picture(people.Front), 4), people.Finn.Picture(people.Smiling).Fit(80)} {
		if _, err := g.Enroll(t.Context(), Enrolment{Name: "Ada", Photo: photo}); err == nil {
			t.Error("Finn joined Ada")
		}
	}
	g.enroll("Ada", people.Ada, people.Smiling)
}

func TestAMistakenCounterExampleDoesLittleHarmAndIsUndoneByEnrollingIt(t *testing.T) {
	g := withPeople(t, people.Ada)
	m, front := g.options.Model, people.Ada.Picture(people.Front)
	_, err := g.AddCounterExample(t.Context(), "Ada", g.crop(people.Ada, people.Smiling))
	must(t, err)
	if match := g.Index().Match(m.Describe(front, &m.Find(front)[0]), Normal); match.Decision != event.Known {
		t.Errorf("in her enrolled photo: %+v", match)
	}
	if left := g.enroll("Ada", people.Ada, people.Smiling).Person.CounterExamples; len(left) > 0 {
		t.Errorf("she still has %v", left)
	}
	g.reopen().sees(people.Ada, "Ada")
}
