package gallery

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"reflect"
	"slices"
	"testing"

	"edged/internal/people"
)

func (f *fixture) imports(file []byte, replace bool, want Imported) {
	f.tb.Helper()
	before := folderBytes(f.tb, f.options.Dir)
	for _, o := range []ImportOptions{{Replace: replace, DryRun: true}, {Replace: replace, Agreed: want.Plan()}} {
		got, err := f.Import(f.tb.Context(), bytes.NewReader(file), o)
		if !reflect.DeepEqual(got, want) {
			f.tb.Fatalf("%+v gives %+v and %v, want %+v", o, got, err, want)
		}
		if o.DryRun && !bytes.Equal(folderBytes(f.tb, f.options.Dir), before) {
			f.tb.Error("a dry run changed the folder")
		}
	}
	must(f.tb, f.Rebuild(f.tb.Context(), nil))
}

func unzipped(tb testing.TB, file []byte) []byte {
	tb.Helper()
	r, err := gzip.NewReader(bytes.NewReader(file))
	must(tb, err)
	plain, err := io.ReadAll(r)
	must(tb, err)
	return plain
}

func TestExportCarriesEverythingToAnotherModel(t *testing.T) {
	from := withPeople(t, people.Ada, people.Ben)
	_, err := from.AddCounterExample(t.Context(), "Ben", from.crop(people.Ben, people.Smiling))
	must(t, err)
	to := openAt(t, Options{Dir: t.TempDir(), Model: otherModel(t, 1)})
	to.imports(from.export(), false, Imported{Added: 2})
	to.imports(unzipped(t, from.export()), false, Imported{Unchanged: 2})
	if to = to.reopen(); !reflect.DeepEqual(to.People(), from.People()) {
		t.Errorf("got  %+v\nwant %+v", to.People(), from.People())
	}
	to.sees(people.Ada, "Ada")
	to.sees(people.Ben, "unclear")
	to.sees(people.Cleo, "unknown")
}

func TestMergeAndReplace(t *testing.T) {
	from := withPeople(t, people.Ben)
	from.enroll("ADA", people.Ada, people.Smiling)
	g := withPeople(t, people.Ada, people.Cleo)
	g.imports(from.export(), false, Imported{Added: 1, Updated: 1, Unchanged: 1})
	g.imports(from.export(), false, Imported{Unchanged: 3})
	g.lists("Ada", "Ben", "Cleo")

	traces, before := g.traces("Cleo"), g.People()
	_, err := from.Rename("Ben", "Benjamin")
	must(t, err)
	g.imports(from.export(), true, Imported{Added: 1, Updated: 1, Removed: 2, Losses: []Loss{
		{Person: before[0], Erased: true},
		{Person: Person{ID: before[1].ID, Name: "Ben", Added: before[1].Added, Faces: []Face{}}, RenamedTo: "Benjamin"},
		{Person: before[2], Erased: true},
	}})
	if left := tracesIn(t, g.options.Dir, traces); left != nil {
		t.Errorf("%v remain", left)
	}
	if g = g.reopen(); !reflect.DeepEqual(g.People(), from.People()) {
		t.Errorf("got  %+v\nwant %+v", g.People(), from.People())
	}
	g.sees(people.Ben, "Benjamin")
	must(t, g.Verify(t.Context()))
}

func TestAReplacementLosesOnlyWhatWasShown(t *testing.T) {
	g := withPeople(t, people.Ada)
	backup := g.export()
	newer := g.enroll("Ada", people.Ada, people.Smiling).Face
	shown, err := g.Import(t.Context(), bytes.NewReader(backup), ImportOptions{Replace: true, DryRun: true})
	must(t, err)
	if l := shown.Losses; len(l) != 1 || l[0].Name != "Ada" || l[0].Erased || !slices.Equal(l[0].Faces, []Face{newer}) {
		t.Errorf("the losses are %+v", l)
	}
	g.enroll("Ben", people.Ben, people.Front)
	_, err = g.Import(t.Context(), bytes.NewReader(backup), ImportOptions{Replace: true, Agreed: shown.Plan()})
	wantError(t, err, ErrNotAgreed, "have changed")
	g.lists("Ada", "Ben")
}

func TestAStalledImportHoldsUpNoRemovalAndCanBeCancelled(t *testing.T) {
	g := withPeople(t, people.Ada)
	backup := g.export()
	g.enroll("Ben", people.Ben, people.Front)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	upload, sender := io.Pipe()
	outcome := make(chan error)
	go func() {
		_, err := g.Import(ctx, upload, ImportOptions{Replace: true})
		outcome <- err
	}()
	for _, part := range [][]byte{backup[:len(backup)-2], backup[len(backup)-2:]} {
		_, err := sender.Write(part)
		must(t, err)
	}
	_, err := g.Remove("Ada")
	must(t, err)
	cancel()
	must(t, sender.Close())
	if err := <-outcome; !errors.Is(err, context.Canceled) {
		t.Errorf("the import gave %v", err)
	}
	g.reopen().lists("Ben")
}

func TestAnExportSaysThatDamageLeftItIncomplete(t *testing.T) {
	g := withPeople(t, people.Ada, people.Ben)
	exports := func(want Exported) {
		t.Helper()
		if got, err := CheckExport(t.Context(), bytes.NewReader(g.export())); got != want {
			t.Errorf("got %+v and %v, want %+v", got, err, want)
		}
	}
	exports(Exported{People: 2})
	g.spoil(flip(g.traces("Ben")["crop 0"]))
	g = g.reopen()
	exports(Exported{People: 1, Incomplete: true}) // It is this export that finds the damage.
	exports(Exported{People: 1, Incomplete: true})
	must(t, g.DismissDamage())
	exports(Exported{People: 1})
}

func TestMergeKeepsNamesakesApart(t *testing.T) {
	from, g := withPeople(t), withPeople(t, people.Ada)
	from.enroll("Ada", people.Ben, people.Front)
	_, err := g.Import(t.Context(), bytes.NewReader(from.export()), ImportOptions{})
	wantError(t, err, ErrNameTaken, "rename")
	g.sees(people.Ben, "unknown")
}

func TestABadFileChangesNothing(t *testing.T) {
	g, from := withPeople(t, people.Ada), withPeople(t, people.Ben, people.Cleo)
	file, traces := from.export(), from.traces("Ben")
	plain, wrongSum := unzipped(t, file), bytes.Clone(file)
	wrongSum[len(file)-6] ^= 1
	for _, c := range []struct {
		file []byte
		want string
	}{
		{nil, "not one that"},
		{people.Ada.JPEG(people.Front), "not one that"},
		{file[:len(file)/2], "cut short"},
		{file[:len(file)-1], "cut short"},
		{bytes.SplitN(plain, []byte(endName), 2)[0], "cut short"},
		{wrongSum, "damaged"},
		{flip(traces["crop 0"])(plain), `a photo of "Ben" is damaged`},
		{bytes.Replace(plain, []byte(`"format": 2`), []byte(`"format": 3`), 1), "install a newer edged"},
		{bytes.Replace(plain, []byte(`"Cleo"`), []byte(`"ben "`), 1), "twice"},
		{bytes.Replace(plain, []byte(`"people": 2`), []byte(`"people": 3`), 1), "missing"},
	} {
		_, err := g.Import(t.Context(), bytes.NewReader(c.file), ImportOptions{Replace: true})
		wantError(t, err, ErrBadExport, c.want)
	}
	g.reopen().lists("Ada")
}

func TestAnImportRefusesACropThatIsNoPicture(t *testing.T) {
	g, from := withPeople(t), withPeople(t)
	a := prepared(t, from.options.Model)("Finn")
	a.jpeg = a.jpeg[:len(a.jpeg)/2]
	must(t, from.add([]*addition{a}))
	_, err := g.Import(t.Context(), bytes.NewReader(from.export()), ImportOptions{})
	wantError(t, err, ErrBadExport, `a photo of "Finn" cannot be read`)
	g.lists()
}

func TestALargeImportThatFailsLeavesNoCrops(t *testing.T) {
	g, from := withPeople(t), withPeople(t)
	from.crowd(1)
	traces := from.traces("Person 00000")
	crop, err := from.Crop(from.People()[0].Faces[0].ID)
	must(t, err)
	from.crowd(importBytesPerCommit/len(crop) + 10)
	file := from.export()
	_, err = g.Import(t.Context(), bytes.NewReader(file), ImportOptions{Agreed: "something else"})
	wantError(t, err, ErrNotAgreed, "nothing was imported")
	if info, err := os.Stat(g.folder.database()); err != nil || info.Size() < importBytesPerCommit {
		t.Fatalf("no crops were staged: %v", err)
	}
	if left := tracesIn(t, g.options.Dir, traces); left != nil {
		t.Errorf("%v remain", left)
	}
}

// The files in testdata are of the first formats. Every later release must open them.
func TestFirstFormatsOpen(t *testing.T) {
	exported, err := os.ReadFile("testdata/format-1.tar.gz")
	must(t, err)
	g := withPeople(t)
	g.imports(exported, false, Imported{Added: 1})
	g.sees(people.Ada, "Adä")

	database, err := os.ReadFile("testdata/format-1.db.gz")
	must(t, err)
	g.spoil(func([]byte) []byte { return unzipped(t, database) })
	g = g.reopen()
	must(t, g.Rebuild(t.Context(), nil))
	must(t, g.Verify(t.Context()))
	g.sees(people.Ada, "Adä")
}

func FuzzExportReader(f *testing.F) {
	file, err := os.ReadFile("testdata/format-1.tar.gz")
	must(f, err)
	f.Add(file)
	f.Add(unzipped(f, file))
	f.Fuzz(func(t *testing.T, file []byte) {
		in, err := newExportReader(bytes.NewReader(file))
		for err == nil {
			var p Person
			var crops []storedCrop
			if p, crops, err = in.next(); err == nil && (!isID(p.ID) || p.Name == "" || len(crops) != p.faceCount()) {
				t.Fatalf("accepted %+v with %d crops", p, len(crops))
			}
		}
		if !errors.Is(err, io.EOF) && !errors.Is(err, ErrBadExport) && !errors.Is(err, ErrFull) {
			t.Errorf("an error that does not blame the file: %v", err)
		}
	})
}
