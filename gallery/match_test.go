package gallery_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"edged/gallery"
	"edged/inference"
	"edged/internal/event"
	"edged/internal/people"
	"edged/internal/testkit/testindex"
	"edged/internal/testkit/testmodel"
)

func describe(t *testing.T, m *inference.Model, who people.Person) inference.Descriptor {
	t.Helper()
	p := who.Picture(people.Smiling)
	return m.Describe(p, &m.Find(p)[0])
}

func TestMatchDecides(t *testing.T) {
	m := testmodel.Load(t)
	ada, ben := testindex.Entry(t, m, people.Ada, people.Front), testindex.Entry(t, m, people.Ben, people.Front)
	twin := gallery.Entry{Person: "twin", Name: "Twin", Template: ada.Template}
	notAda := testindex.Entry(t, m, people.Ada, people.Smiling)
	notAda.Counter = true
	notBen := notAda
	notBen.Person = ben.Person
	probe := describe(t, m, people.Ada)
	for name, c := range map[string]struct {
		entries    []gallery.Entry
		incomplete bool
		decision   event.Decision
		doubt      gallery.Doubt
	}{
		"enrolled":                  {entries: []gallery.Entry{ben, ada}, decision: event.Known},
		"enrolled twice":            {entries: []gallery.Entry{ada, ben, ada}, decision: event.Known},
		"a stranger":                {entries: []gallery.Entry{ben}, decision: event.Unknown},
		"nobody enrolled":           {decision: event.Unclear, doubt: gallery.NobodyEnrolled},
		"only a counter-example":    {entries: []gallery.Entry{notAda}, decision: event.Unclear, doubt: gallery.NobodyEnrolled},
		"being rebuilt":             {entries: []gallery.Entry{ben}, incomplete: true, decision: event.Unclear, doubt: gallery.Incomplete},
		"a template of other shape": {entries: []gallery.Entry{ben, {Template: make([]float32, 3)}}, decision: event.Unclear, doubt: gallery.Incomplete},
		"twins":                     {entries: []gallery.Entry{ada, twin}, decision: event.Unclear, doubt: gallery.TwoCandidates},
		"a counter-example":         {entries: []gallery.Entry{ada, notAda}, decision: event.Unclear, doubt: gallery.CounterExample},
		"another's counter-example": {entries: []gallery.Entry{ada, ben, notBen}, decision: event.Known},
	} {
		got := gallery.NewIndex(m, c.entries, !c.incomplete).Match(probe, gallery.Normal)
		if got.Decision != c.decision || got.Doubt != c.doubt || got.Decision == event.Known && got.Name != "Ada" {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestALargerGalleryTightensAndASmallerOneNeverLoosens(t *testing.T) {
	m := testmodel.Load(t)
	ben, probe := testindex.Entry(t, m, people.Ben, people.Front), describe(t, m, people.Ada)
	ix, size := gallery.NewIndex(m, nil, true).With(testindex.Entry(t, m, people.Ada, people.Front)), 1
	threshold := func(people int, s gallery.Strictness) float64 {
		for ; size < people; size++ {
			ix = ix.With(gallery.Entry{Person: fmt.Sprint(size), Template: ben.Template})
		}
		match := ix.Match(probe, s)
		return float64(match.Score - match.Spare)
	}
	household := threshold(2, gallery.Normal)
	if !(threshold(2, gallery.Relaxed) < household && household < threshold(2, gallery.Strict)) {
		t.Error("the presets are out of order")
	}
	if reference := threshold(150, gallery.Normal); math.Abs(reference-household) > 1e-3 {
		t.Errorf("the threshold is %g for 2 people and %g for 150", household, reference)
	}
	if large := threshold(1500, gallery.Normal); math.Abs(large-household-1) > 1e-3 {
		t.Errorf("ten times the people move the threshold from %g to %g", household, large)
	}
}

// Children are like this to the embedder: each is somewhat like all the others.
func TestAFaceThatIsLikeManyEnrolledPeopleNeedsMore(t *testing.T) {
	m := testmodel.Load(t)
	probe, ada := describe(t, m, people.Ada), testindex.Entry(t, m, people.Ada, people.Front)
	scoring := func(person string, score float32) gallery.Entry {
		for share := float32(-1); ; share += 0.002 {
			template := slices.Clone(ada.Template)
			for i := range template {
				template[i] *= share
			}
			if m.Score(&probe, template.Raw(&probe)) >= score {
				return gallery.Entry{Person: person, Name: person, Template: template}
			}
		}
	}
	for others, want := range map[float32]event.Decision{0.4: event.Known, 3.7: event.Unclear} {
		entries := []gallery.Entry{scoring("nearest", gallery.Normal.Threshold(1)+0.5)}
		for i := range 20 {
			entries = append(entries, scoring(fmt.Sprint(i), others))
		}
		if got := gallery.NewIndex(m, entries, true).Match(probe, gallery.Normal); got.Decision != want || got.Doubt != gallery.WeakMatch {
			t.Errorf("among people who score %g: %+v", others, got)
		}
	}
}
