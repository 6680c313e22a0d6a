package gallery

import (
	"bytes"
	"fmt"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"edged/internal/people"
)

func (f *fixture) amend(who string, a Amendment) Person {
	f.tb.Helper()
	p, err := f.Amend(who, a)
	must(f.tb, err)
	return p
}

func (f *fixture) hasFate(id, wantInto string, wantErased bool) {
	f.tb.Helper()
	if into, erased := f.Fate(id); into != wantInto || erased != wantErased {
		f.tb.Errorf("the fate of %s is %q, %v; want %q, %v", id, into, erased, wantInto, wantErased)
	}
}

func TestTraitsLastAndTravelInABackup(t *testing.T) {
	g, end := withPeople(t, people.Ada, people.Ben), now().Add(time.Hour)
	g.amend("Ben", Amendment{Groups: &[]string{"Family"}})
	ada := g.amend("Ada", Amendment{Groups: &[]string{" family", "night  shift", "FAMILY"}, Until: &end, Muted: new(true)})
	want := Traits{Groups: []string{"Family", "night shift"}, Until: end, Muted: true}

	var many []string
	for i := range MaxGroups + 1 {
		many = append(many, fmt.Sprint(i))
	}
	for kind, bad := range map[error]Amendment{ErrBadName: {Groups: &[]string{" "}}, ErrFull: {Groups: &many}, ErrBadDate: {Until: new(now())}} {
		bad.Muted = new(false)
		_, err := g.Amend("Ada", bad)
		wantError(t, err, kind, "")
	}
	other := withPeople(t)
	other.imports(g.export(), false, Imported{Added: 2})
	for _, f := range []*fixture{g.reopen(), other} {
		if got := f.Index().Traits(ada.ID); !got.equal(want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAnEndDateErases(t *testing.T) {
	g, end := withPeople(t, people.Ada, people.Ben), now().Add(time.Hour)
	ada, traces := g.amend("Ada", Amendment{Until: &end}), g.traces("Ada")
	for want, at := range []time.Time{end.Add(-time.Second), end} {
		if erased, err := g.Expire(at); erased != want || err != nil {
			t.Errorf("at %v: %d erased, %v", at, erased, err)
		}
	}
	if left := tracesIn(t, g.options.Dir, traces); left != nil {
		t.Errorf("%v remain", left)
	}
	g = g.reopen()
	g.lists("Ben")
	g.hasFate(ada.ID, "", true)
}

func TestAMergeLosesNothingAndARemovalTakesBoth(t *testing.T) {
	g := withPeople(t, people.Ada, people.Ben)
	twice, err := g.Enroll(t.Context(), Enrolment{Name: "Adah", Photo: people.Ada.Picture(people.Smiling), Force: true})
	must(t, err)
	g.amend("Adah", Amendment{Groups: &[]string{"staff"}, Until: new(now().Add(time.Hour))})
	apart, traces := g.export(), g.traces("Adah")
	_, err = g.Merge("Ada", "ada")
	wantError(t, err, ErrSamePerson, "Ada")

	ada, err := g.Merge("Adah", "Ada")
	if must(t, err); len(ada.Faces) != 2 || !ada.equal(Traits{Groups: []string{"staff"}}) {
		t.Errorf("the merge gives %+v", ada)
	}
	g = g.reopen()
	g.lists("Ada", "Ben")
	g.sees(people.Ada, "Ada")
	g.hasFate(twice.Person.ID, ada.ID, false)
	g.hasFate(ada.ID, "", false)
	g.imports(apart, false, Imported{Unchanged: 2})
	g.imports(g.export(), true, Imported{Unchanged: 2})
	withPeople(t).imports(g.export(), false, Imported{Added: 2})

	_, err = g.Import(t.Context(), bytes.NewReader(apart), ImportOptions{Replace: true})
	must(t, err)
	g.lists("Ada", "Adah", "Ben")
	must(t, g.Verify(t.Context()))
	_, err = g.Merge("Adah", "Ada")
	must(t, err)
	_, err = g.RemoveFace(ada.Faces[0].ID)
	must(t, err)
	g.spoil(func(file []byte) []byte { clear(file[:8192]); return file })
	g = g.reopen()
	g.sees(people.Ada, "Ada")

	_, err = g.Remove("Ada")
	must(t, err)
	if left := tracesIn(t, g.options.Dir, traces); left != nil {
		t.Errorf("%v remain", left)
	}
	g.hasFate(twice.Person.ID, "", true)
	g.imports(apart, false, Imported{Added: 2, Unchanged: 1})
	g.hasFate(twice.Person.ID, "", false)
}

// The release that wrote format 1 made these files, after a renaming and a removal.
func TestAReleasedGalleryMigrates(t *testing.T) {
	exported, err := os.ReadFile("testdata/released.tar.gz")
	must(t, err)
	database, err := os.ReadFile("testdata/released.db.gz")
	must(t, err)
	imported, g := withPeople(t), withPeople(t)
	imported.imports(exported, false, Imported{Added: 2})
	g.spoil(func([]byte) []byte { return unzipped(t, database) })
	for _, want := range []int{1, storeFormat} {
		g = g.reopen()
		must(t, g.Verify(t.Context()))
		must(t, g.current().store.view(func(tx *bbolt.Tx) error {
			h, err := readHeader(tx)
			if h.Format != want || !reflect.DeepEqual(g.People(), imported.People()) {
				t.Errorf("format %d holds %+v", h.Format, g.People())
			}
			return err
		}))
		g.amend("Adä", Amendment{Muted: new(true)})
		g.amend("Adä", Amendment{Muted: new(false)})
	}
	must(t, g.Rebuild(t.Context(), nil))
	g.sees(people.Ben, "Ben O’Neil")
	if !slices.ContainsFunc(g.People(), func(p Person) bool { return len(p.CounterExamples) == 1 }) {
		t.Error("the counter-example is lost")
	}
}
