package gallery

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"edged/inference"
	"edged/internal/people"
	"edged/internal/picture"
)

func TestEnrolmentTakesEffectAndLasts(t *testing.T) {
	g := withPeople(t)
	g.sees(people.Ada, "unclear")
	changed, before := g.Changed(), g.Index()
	if first := g.enroll("Ada", people.Ada, people.Front); !first.NewPerson {
		t.Error("Ada is not new")
	}
	select {
	case <-changed:
	default:
		t.Error("the change was not announced")
	}
	if got := verdict(t, before, people.Ada); got != "unclear" {
		t.Errorf("an older index changed: it says %q", got)
	}
	g.sees(people.Ada, "Ada")
	if again := g.enroll("ADA", people.Ada, people.Front); !again.Duplicate {
		t.Error("the same photo was stored twice")
	}
	if second := g.enroll("ada", people.Ada, people.Smiling); second.NewPerson || second.Person.Name != "Ada" || len(second.Person.Faces) != 2 {
		t.Errorf("a second photo gives %+v", second)
	}
	must(t, os.Chmod(g.folder.path, 0o755))
	g = g.reopen()
	g.lists("Ada")
	g.sees(people.Ada, "Ada")
	g.sees(people.Ben, "unknown")
	if s := g.Status(); s.Faces != 2 || s.Pending != 0 || s.Damage != nil {
		t.Errorf("status %+v", s)
	}
	must(t, filepath.WalkDir(filepath.Join(g.options.Dir, folderName), func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Stat(path)
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestAPhotoEnrolsWhicheverWayUpItLies(t *testing.T) {
	for _, p := range []people.Person{people.Ada, people.Ben, people.Cleo} {
		for quarters := 1; quarters < 4; quarters++ {
			g := withPeople(t)
			_, err := g.Enroll(t.Context(), Enrolment{Name: p.Name(), Photo: turned(p.Picture(people.Front), quarters)})
			must(t, err)
			g.sees(p, p.Name())
		}
	}
}

func TestMixUpsAreRefusedUnlessForced(t *testing.T) {
	g := withPeople(t, people.Ada, people.Ben)
	for _, c := range []struct {
		face people.Person
		want ResemblesError
	}{
		{people.Ada, ResemblesError{Name: "Zoe", Resembles: "Ada"}},
		{people.Ada, ResemblesError{Name: "Ben", Resembles: "Ada"}},
		{people.Cleo, ResemblesError{Name: "Ben"}},
	} {
		_, err := g.Enroll(t.Context(), Enrolment{Name: c.want.Name, Photo: c.face.Picture(people.Smiling)})
		if got, ok := errors.AsType[*ResemblesError](err); !ok || *got != c.want {
			t.Errorf("%s as %s: %v", c.face, c.want.Name, err)
		}
	}
	g.lists("Ada", "Ben")
	twin, err := g.Enroll(t.Context(), Enrolment{Name: "Twin", Photo: people.Ada.Picture(people.Front), Force: true})
	if must(t, err); twin.LooksLike != "Ada" {
		t.Errorf("the owner is told that the twin looks like %q", twin.LooksLike)
	}
	g.sees(people.Ada, "unclear")
}

func TestEnrollAllActsAsOneAfterAnother(t *testing.T) {
	g := withPeople(t)
	errUnreadable := errors.New("unreadable")
	jobs := []Enrolment{
		{Name: "Ada", Photo: people.Ada.Picture(people.Front)},
		{Name: "Zoe", Photo: people.Ada.Picture(people.Smiling)},
		{},
		{Name: "Ada", Photo: people.Ben.Picture(people.Front)},
		{Name: "Wall", Photo: picture.NewGrey(200, 200)},
		{Name: "Ben", Photo: people.Ben.Picture(people.Front)},
	}
	var outcomes []error
	must(t, g.EnrollAll(t.Context(), len(jobs), func(i int) (Enrolment, error) {
		if jobs[i].Photo == nil {
			return Enrolment{}, errUnreadable
		}
		return jobs[i], nil
	}, func(i int, _ Enrolled, err error) {
		if i != len(outcomes) {
			t.Errorf("outcome %d came out of order", i)
		}
		outcomes = append(outcomes, err)
	}))
	want := []error{nil, &ResemblesError{Name: "Zoe", Resembles: "Ada"}, errUnreadable, &ResemblesError{Name: "Ada"}, inference.ErrNoFace, nil}
	if fmt.Sprint(outcomes) != fmt.Sprint(want) {
		t.Errorf("got  %v\nwant %v", outcomes, want)
	}
	g.reopen().lists("Ada", "Ben")
}

func TestBatchesStopWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var seen []int
	err := inBatches(ctx, 100000, 4, func(i int) int { return i }, func(_ int, batch []int) error {
		if seen = append(seen, batch...); len(seen) > 200 {
			cancel()
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) || !slices.IsSorted(seen) || seen[len(seen)-1] != len(seen)-1 || len(seen) > 200+batchSize {
		t.Errorf("%d results, %v", len(seen), err)
	}
}

func TestCounterExampleStopsAMistake(t *testing.T) {
	g := withPeople(t, people.Ada, people.Ben)
	counter, err := g.AddCounterExample(t.Context(), "ada", g.crop(people.Ada, people.Smiling))
	must(t, err)
	g.sees(people.Ada, "unclear")
	g.sees(people.Ben, "Ben")
	g = g.reopen()
	g.sees(people.Ada, "unclear")
	ada, err := g.RemoveFace(counter.ID)
	must(t, err)
	g.sees(people.Ada, "Ada")
	_, err = g.Crop(counter.ID)
	wantError(t, err, ErrNotFound, counter.ID)
	_, err = g.RemoveFace(ada.Faces[0].ID)
	wantError(t, err, ErrLastFace, "Ada")
}

func TestRename(t *testing.T) {
	g := withPeople(t, people.Ada, people.Ben)
	_, err := g.Rename("Ada", "BEN")
	wantError(t, err, ErrNameTaken, `"Ben"`)
	before, _ := g.Find("Ada")
	for _, name := range []string{"ADA", "Zoë"} {
		after, err := g.Rename("ada", name)
		if must(t, err); after.ID != before.ID {
			t.Error("the ID changed")
		}
	}
	g.sees(people.Ada, "Zoë")
	g = g.reopen()
	g.lists("Ben", "Zoë")
	_, err = g.Remove("zoe")
	wantError(t, err, ErrNotFound, `did you mean "Zoë"?`)
}

func TestRemoveErases(t *testing.T) {
	g := withPeople(t, people.Ada, people.Ben, people.Cleo)
	g.enroll("Ben", people.Ben, people.Smiling)
	_, err := g.AddCounterExamplePhoto(t.Context(), "Ben", people.Dan.Picture(people.Left), 0)
	must(t, err)
	must(t, g.Stage(t.Context(), otherModel(t, 1), nil))
	traces := g.traces("Ben")
	_, err = g.Rename("Ben", "Benjamin")
	must(t, err)
	traces["new name"] = []byte("Benjamin")

	_, err = g.Remove("benjamin")
	must(t, err)
	if left := tracesIn(t, g.options.Dir, traces); left != nil {
		t.Errorf("%v remain", left)
	}
	g.sees(people.Ben, "unknown")
	g = g.reopen()
	g.lists("Ada", "Cleo")
	must(t, g.Verify(t.Context()))
}

func TestLimitOfPhotos(t *testing.T) {
	g := withPeople(t)
	named := prepared(t, g.options.Model)
	var batch []*addition
	for i := range MaxFacesPerPerson + 1 {
		a := named("Finn")
		a.jpeg = append(slices.Clip(a.jpeg), byte(i))
		batch = append(batch, a)
	}
	must(t, g.add(batch))
	must(t, batch[MaxFacesPerPerson-1].refusal)
	wantError(t, batch[MaxFacesPerPerson].refusal, ErrFull, "at most 50 photos")
}

func TestReadingWritesNothing(t *testing.T) {
	g := withPeople(t, people.Ada)
	if _, err := Open(Options{Dir: g.options.Dir, ReadOnly: true}); !errors.Is(err, ErrBusy) {
		t.Errorf("beside a writer: %v", err)
	}
	before := folderBytes(t, g.options.Dir)
	g = g.reopen()
	must(t, g.Rebuild(t.Context(), nil))
	g.export()

	other := Options{Dir: g.options.Dir, Model: otherModel(t, 1)}
	for _, o := range []Options{g.options, other} {
		var stream bytes.Buffer
		must(t, g.WriteCopy(t.Context(), o.Model.ID(), &stream))
		if _, err := ReadCopy(t.Context(), bytes.NewReader(stream.Bytes()[:stream.Len()-1]), o.Model, nil); err == nil {
			t.Error("a copy that was cut short gave an index")
		}
		computed := false
		ix, err := ReadCopy(t.Context(), &stream, o.Model, func(int, int) { computed = true })
		if must(t, err); computed != (o.Model == other.Model) {
			t.Errorf("templates were computed: %v", computed)
		}
		if ada, ben := verdict(t, ix, people.Ada), verdict(t, ix, people.Ben); ada != "Ada" || ben != "unknown" {
			t.Errorf("a copy sees %q and %q", ada, ben)
		}
	}

	g = g.reopen(func(o *Options) { o.ReadOnly, o.Model = true, other.Model })
	must(t, g.Rebuild(t.Context(), nil))
	g.sees(people.Ada, "Ada")
	if _, err := g.Remove("Ada"); !errors.Is(err, errReadOnly) {
		t.Errorf("removal: %v", err)
	}
	if !bytes.Equal(folderBytes(t, g.options.Dir), before) {
		t.Error("the folder changed")
	}

	absent := filepath.Join(t.TempDir(), "data")
	empty := openAt(t, Options{Dir: absent, Model: other.Model, ReadOnly: true})
	empty.sees(people.Ada, "unclear")
	if exists(absent) {
		t.Error("a reader created the data folder")
	}
}

func TestASlowCopyHoldsUpNoRemoval(t *testing.T) {
	g, model := withPeople(t, people.Ada, people.Ben), otherModel(t, 1)
	stream, sender := io.Pipe()
	go func() { sender.CloseWithError(g.WriteCopy(t.Context(), model.ID(), sender)) }()
	first := make([]byte, 1)
	_, err := stream.Read(first)
	must(t, err)
	_, err = g.Remove("Ben")
	must(t, err)
	ix, err := ReadCopy(t.Context(), io.MultiReader(bytes.NewReader(first), stream), model, nil)
	must(t, err)
	if ada, ben := verdict(t, ix, people.Ada), verdict(t, ix, people.Ben); ada != "Ada" || ben != "unknown" {
		t.Errorf("the copy sees %q and %q", ada, ben)
	}
}

func TestAFrozenGalleryRecognisesButRefusesChanges(t *testing.T) {
	g := withPeople(t, people.Ada).reopen(func(o *Options) { o.Frozen, o.Model = errors.New("it would not last"), otherModel(t, 1) })
	must(t, g.Rebuild(t.Context(), nil))
	_, enrolling := g.Enroll(t.Context(), Enrolment{Name: "Ben", Photo: people.Ben.Picture(people.Front)})
	_, removing := g.Remove("Ada")
	_, importing := g.Import(t.Context(), bytes.NewReader(g.export()), ImportOptions{})
	for _, err := range []error{enrolling, removing, importing} {
		wantError(t, err, ErrStorage, "it would not last")
	}
	g.sees(people.Ada, "Ada")
}

func TestWorksWithoutAModel(t *testing.T) {
	with := withPeople(t, people.Ada, people.Ben)
	g := with.reopen(func(o *Options) { o.Model = nil })
	_, err := g.Remove("Ben")
	must(t, err)
	_, err = g.Rename("Ada", "Zoe")
	must(t, err)
	g.reopen(func(o *Options) { *o = with.options }).sees(people.Ada, "Zoe")
}
