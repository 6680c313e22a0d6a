package gallery_test

import (
	"strings"
	"testing"

	"edged/gallery"
	"edged/inference"
	"edged/internal/people"
	"edged/internal/picture"
	"edged/internal/testkit/testmodel"
)

func TestAViewJoinsOnlyThePersonWhomItIsMostLike(t *testing.T) {
	model := testmodel.Load(t)
	g, err := gallery.Open(gallery.Options{Dir: t.TempDir(), Model: model})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	for _, who := range []people.Person{people.Ada, people.Ben} {
		if _, err := g.Enroll(t.Context(), gallery.Enrolment{Name: who.Name(), Photo: who.Picture(people.Front)}); err != nil {
			t.Fatal(err)
		}
	}
	far := func(p *picture.Picture) *picture.Picture {
		return inference.Crop(p, model.Find(p)[0].Box).Fit(70) // too small to enrol
	}
	for _, c := range []struct {
		who, refusal string
		crop         *picture.Picture
	}{
		{"Ben", `more like "Ada"`, far(people.Ada.Picture(people.Smiling))},
		{"Ada", "not added", far(people.Finn.Picture(people.Front))},
		{"Ada", "no face", picture.NewGrey(70, 70)},
		{"Cleo", "Cleo", far(people.Cleo.Picture(people.Front))},
		{"Ada", "", far(people.Ada.Picture(people.Smiling))},
	} {
		if _, err := g.AddConfirmed(t.Context(), c.who, c.crop); (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("for %s: got %v, want %q", c.who, err, c.refusal)
		}
	}
	if all := g.People(); len(all) != 2 || len(all[0].Faces) != 2 || len(all[1].Faces) != 1 {
		t.Errorf("the gallery has %+v", all)
	}
}
