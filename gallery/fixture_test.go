package gallery

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"edged/inference"
	"edged/internal/event"
	"edged/internal/people"
	"edged/internal/picture"
	"edged/internal/testkit/testmodel"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// fixture is a gallery in a folder of its own.
type fixture struct {
	*Gallery
	tb      testing.TB
	options Options
}

func openAt(tb testing.TB, o Options) *fixture {
	tb.Helper()
	g, err := Open(o)
	must(tb, err)
	tb.Cleanup(func() { must(tb, g.Close()) })
	return &fixture{Gallery: g, tb: tb, options: o}
}

// Loading a model and running it take most of the tests' time, and their results never change.
var loadedModels, portraits, smiles sync.Map

func remembered[T any](in *sync.Map, key any, compute func() T) T {
	value, found := in.Load(key)
	if !found {
		value, _ = in.LoadOrStore(key, compute())
	}
	return value.(T)
}

// withPeople returns a gallery in which the people are enrolled from their frontal picture.
func withPeople(tb testing.TB, enrolled ...people.Person) *fixture {
	tb.Helper()
	f := openAt(tb, Options{Dir: tb.TempDir(), Model: otherModel(tb, 0)})
	for _, p := range enrolled {
		a := portraitOf(f.options.Model, p)
		must(tb, f.add([]*addition{a}))
		must(tb, a.refusal)
	}
	return f
}

type seenBy struct {
	model  *inference.Model
	person people.Person
}

func portraitOf(model *inference.Model, p people.Person) *addition {
	a := remembered(&portraits, seenBy{model, p}, func() addition {
		return *prepareEnrolment(model, Enrolment{Name: p.Name(), Photo: p.Picture(people.Front)})
	})
	return &a
}

// otherModel returns the built-in model, under another ID unless version is 0.
func otherModel(tb testing.TB, version int) *inference.Model {
	tb.Helper()
	return remembered(&loadedModels, version, func() *inference.Model {
		p := testmodel.Pack(tb)
		p.Version += version
		m, err := inference.Load(p, inference.Options{})
		must(tb, err)
		return m
	})
}

func (f *fixture) reopen(edits ...func(*Options)) *fixture {
	f.tb.Helper()
	must(f.tb, f.Close())
	o := f.options
	for _, edit := range edits {
		edit(&o)
	}
	return openAt(f.tb, o)
}

func (f *fixture) enroll(name string, p people.Person, v people.Shot) Enrolled {
	f.tb.Helper()
	e, err := f.Enroll(f.tb.Context(), Enrolment{Name: name, Photo: p.Picture(v)})
	must(f.tb, err)
	return e
}

func (f *fixture) crop(p people.Person, v people.Shot) *picture.Picture {
	f.tb.Helper()
	photo := p.Picture(v)
	face, err := f.Index().Model().Subject(photo, 0)
	must(f.tb, err)
	return inference.Crop(photo, face.Box)
}

// verdict is what an index says of someone's smiling picture: a name, "unknown" or "unclear".
func verdict(tb testing.TB, ix *Index, p people.Person) string {
	tb.Helper()
	smile := remembered(&smiles, seenBy{ix.Model(), p}, func() inference.Descriptor {
		photo := p.Picture(people.Smiling)
		face, err := ix.Model().Subject(photo, 0)
		must(tb, err)
		return ix.Model().Describe(photo, face)
	})
	m := ix.Match(smile, Normal)
	if m.Decision == event.Known {
		return m.Name
	}
	return string(m.Decision)
}

func (f *fixture) sees(p people.Person, want string) {
	f.tb.Helper()
	if got := verdict(f.tb, f.Index(), p); got != want {
		f.tb.Errorf("%s is seen as %q, want %q", p, got, want)
	}
}

func namesOf(list []Person) []string {
	var names []string
	for _, p := range list {
		names = append(names, p.Name)
	}
	return names
}

func (f *fixture) lists(want ...string) {
	f.tb.Helper()
	if got := namesOf(f.People()); !slices.Equal(got, want) {
		f.tb.Errorf("the people are %q, want %q", got, want)
	}
}

func (f *fixture) export() []byte {
	f.tb.Helper()
	var file bytes.Buffer
	must(f.tb, f.Export(f.tb.Context(), &file))
	return file.Bytes()
}

// traces returns a person's name, ID, and a piece of each crop and template.
func (f *fixture) traces(who string) map[string][]byte {
	f.tb.Helper()
	p, err := f.Find(who)
	must(f.tb, err)
	found := map[string][]byte{"name": []byte(`"` + p.Name + `"`), "ID": []byte(p.ID)}
	made, err := f.current().store.templates(f.Index().Model().ID(), p.owned())
	must(f.tb, err)
	for i, face := range p.owned() {
		crop, err := f.Crop(face.ID)
		must(f.tb, err)
		found[fmt.Sprint("crop ", i)] = crop[len(crop)/2:][:64]
		found[fmt.Sprint("template ", i)] = encodeTemplate(made[face.ID])[:64]
	}
	if left := tracesIn(f.tb, f.options.Dir, found); len(left) != len(found) {
		f.tb.Fatalf("before any removal only %v are on the disk", left)
	}
	return found
}

func tracesIn(tb testing.TB, dir string, traces map[string][]byte) (left []string) {
	tb.Helper()
	all := folderBytes(tb, dir)
	for what, trace := range traces {
		if bytes.Contains(all, trace) {
			left = append(left, what)
		}
	}
	return left
}

// folderBytes joins the name and content of every file in a folder.
func folderBytes(tb testing.TB, dir string) (all []byte) {
	tb.Helper()
	must(tb, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if all = append(all, path...); err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		all = append(all, content...)
		return err
	}))
	return all
}

// prepared returns an addition that can be enrolled under any name without running the model again.
func prepared(tb testing.TB, model *inference.Model) func(name string) *addition {
	tb.Helper()
	a := portraitOf(model, people.Finn)
	a.force = true
	must(tb, a.refusal)
	return func(name string) *addition {
		named := *a
		named.who = name
		return &named
	}
}

// crowd enrols count people who all look like Finn.
func (f *fixture) crowd(count int) {
	f.tb.Helper()
	named := prepared(f.tb, f.options.Model)
	var all []*addition
	for i := range count {
		all = append(all, named(fmt.Sprintf("Person %05d", i)))
	}
	for batch := range slices.Chunk(all, recordsPerCommit) {
		must(f.tb, f.add(batch))
	}
}

func wantError(tb testing.TB, err, kind error, text string) {
	tb.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		tb.Errorf("got the error %q, want %q with %q", err, kind, text)
	}
}
