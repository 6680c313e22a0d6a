package gallery

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"reflect"
	"testing"

	"edged/internal/people"
)

func (f *fixture) imports(file []byte, replace bool, want Imported) {
	f.tb.Helper()
	got, err := f.Import(f.tb.Context(), bytes.NewReader(file), ImportOptions{Replace: replace})
	must(f.tb, err)
	if !reflect.DeepEqual(got, want) {
		f.tb.Errorf("the import gives %+v, want %+v", got, want)
	}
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
	g.imports(from.export(), true, Imported{Added: 1, Updated: 1, Removed: []Person{before[0], before[2]}})
	if left := tracesIn(t, g.options.Dir, traces); left != nil {
		t.Errorf("%v remain", left)
	}
	if g = g.reopen(); !reflect.DeepEqual(g.People(), from.People()) {
		t.Errorf("got  %+v\nwant %+v", g.People(), from.People())
	}
	g.sees(people.Ben, "Benjamin")
	must(t, g.Verify(t.Context()))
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
		{bytes.Replace(plain, []byte(`"format": 1`), []byte(`"format": 2`), 1), "install a newer edged"},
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
	_, err = g.Import(t.Context(), bytes.NewReader(file[:len(file)-1]), ImportOptions{})
	wantError(t, err, ErrBadExport, "cut short")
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
