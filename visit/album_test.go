package visit_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"edged/internal/area"
	"edged/internal/event"
	"edged/internal/people"
	"edged/internal/picture"
	"edged/internal/testkit/testindex"
	"edged/visit"
)

func TestPostedPicturesMakeAVisitForEachPerson(t *testing.T) {
	s := newStage(t, visit.Options{}, people.Ada, people.Ben)
	album := visit.NewAlbum(visit.Options{Areas: area.Set{Masks: []area.Polygon{{{0.7, 0}, {1, 0}, {1, 1}, {0.7, 1}}}}})
	expect := func(changes []visit.Change, want string) {
		t.Helper()
		var got []string
		for _, c := range changes {
			if c.Step != event.Began {
				got = append(got, string(c.Step)+" "+label(c.Sighting))
			}
		}
		if slices.Sort(got); strings.Join(got, ", ") != want {
			t.Errorf("got %q, want %s", got, want)
		}
	}
	post := func(at time.Duration, actors ...actor) []visit.Change {
		return album.Observe(s.index, picture.Frame{Picture: s.draw(actors...), At: at})
	}
	at := func(who people.Person, x int) actor { return actor{who, people.Smiling, x, 120, 90} }

	expect(post(0, at(people.Ada, 80), at(people.Ben, 400)), "decided Ada")
	expect(post(time.Second, at(people.Finn, 80)), "decided unknown")
	expect(post(2*time.Second, at(people.Ada, 240), at(people.Finn, 80)), "")
	expect(post(2*time.Second+visit.AlbumLinger, at(people.Ada, 80)), "decided Ada, ended Ada, ended unknown")
	if last := album.CloseWith(testindex.New(t, people.Ben)); len(last) == 0 || last[len(last)-1].Match.Decision == event.Known {
		t.Errorf("after her removal, her visit ended with %+v", last)
	}
}
