package gallery

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/bbolt"

	"edged/internal/people"
)

// spoil closes the gallery and edits its file.
func (f *fixture) spoil(edit func(file []byte) []byte) (spoilt []byte) {
	f.tb.Helper()
	must(f.tb, f.Close())
	file, err := os.ReadFile(f.folder.database())
	must(f.tb, err)
	spoilt = edit(file)
	must(f.tb, os.WriteFile(f.folder.database(), spoilt, 0o600))
	return spoilt
}

// flip damages every copy of a trace.
func flip(trace []byte) func([]byte) []byte {
	return func(file []byte) []byte {
		changed := bytes.Clone(trace)
		changed[1] ^= 1
		return bytes.ReplaceAll(file, trace, changed)
	}
}

func TestRecoveryFromLostPages(t *testing.T) {
	g := withPeople(t, people.Ada, people.Ben, people.Cleo)
	_, err := g.Remove("Cleo")
	must(t, err)
	traces := g.traces("Ben")
	spoilt := g.spoil(func(file []byte) []byte { clear(file[:8192]); return file })

	before := folderBytes(t, g.options.Dir)
	reader := g.reopen(func(o *Options) { o.ReadOnly = true })
	reader.sees(people.Ada, "Ada")
	if reader.Status().Damage == nil || !bytes.Equal(folderBytes(t, g.options.Dir), before) {
		t.Error("a reader must report damage and leave the file alone")
	}
	must(t, reader.Close())

	g = g.reopen().reopen()
	g.lists("Ada", "Ben")
	g.sees(people.Ada, "Ada")
	g.sees(people.Cleo, "unknown")
	damage := g.Status().Damage
	if damage == nil || !damage.Complete || damage.Recovered != 2 {
		t.Fatalf("the report is %+v", damage)
	}
	if aside, err := os.ReadFile(damage.SetAside); err != nil || !bytes.Equal(aside, spoilt) {
		t.Errorf("the damaged file was not kept as it was: %v", err)
	}
	_, err = g.Remove("Ben")
	must(t, err)
	if left := tracesIn(t, g.options.Dir, traces); left != nil {
		t.Errorf("%v remain", left)
	}
	must(t, g.Close())
	must(t, os.Rename(g.Status().Damage.SetAside, g.folder.database()))
	g = g.reopen()
	g.lists("Ada") // What was set aside still has everyone else.
	g.sees(people.Ada, "Ada")
	_, err = g.Remove("Ada")
	must(t, err)
	if left, _ := g.folder.setAside(); left != nil || g.Status().Damage.SetAside != "" {
		t.Errorf("%v is kept for nobody; the report is %+v", left, g.Status().Damage)
	}
}

func TestARemovalKeepsWhatIsLeftOfThoseNotRecovered(t *testing.T) {
	g := withPeople(t, people.Ada, people.Ben, people.Cleo, people.Dan)
	photo := g.enroll("Dan", people.Dan, people.Smiling).Face
	ada, ben, cleo, dan := g.traces("Ada"), g.traces("Ben"), g.traces("Cleo"), g.traces("Dan")
	backup := g.export()
	g.spoil(func(file []byte) []byte { return flip(ben["crop 0"])(flip(cleo["crop 0"])(file)) })
	g = g.reopen()
	if g.Verify(t.Context()) == nil {
		t.Fatal("no damage was found")
	}
	must(t, g.DismissDamage())
	keeps := func(traces map[string][]byte, want ...string) {
		t.Helper()
		if got := slices.Sorted(slices.Values(tracesIn(t, g.options.Dir, traces))); !slices.Equal(got, want) {
			t.Errorf("of %s there remain %q, want %q", traces["name"], got, want)
		}
	}
	_, err := g.RemoveFace(photo.ID)
	must(t, err)
	keeps(dan, "ID", "crop 0", "name", "template 0")
	g.enroll("Cleo", people.Cleo, people.Smiling) // She is back, under another ID.
	for _, who := range []string{"Ada", "Cleo"} {
		_, err := g.Remove(who)
		must(t, err)
	}
	keeps(ada)
	keeps(cleo)
	keeps(ben, "ID", "name", "template 0")
	_, err = g.Remove("ben")
	must(t, err)
	keeps(ben)
	_, err = g.Remove("Ben")
	wantError(t, err, ErrNotFound, "Ben")

	g.imports(backup, true, Imported{Added: 3, Updated: 1, SetAside: 1})
	if left, _ := g.folder.setAside(); left != nil {
		t.Errorf("a replacement left %v", left)
	}
}

func TestARemovalHarmsNeitherTheDatabaseUnderASecondNameNorTheOwnersFiles(t *testing.T) {
	g := withPeople(t, people.Ada, people.Ben)
	must(t, os.Link(g.folder.database(), g.folder.database()+asideSuffix+"1"))
	must(t, os.WriteFile(g.folder.database()+".tar.gz", g.export(), 0o600))
	_, err := g.Remove("Ben")
	must(t, err)
	must(t, g.reopen().Verify(t.Context()))
	if !exists(g.folder.database() + ".tar.gz") {
		t.Error("a backup was deleted")
	}
}

func TestAnEmptiedFileIsNeverTakenForAnEmptyGallery(t *testing.T) {
	g := withPeople(t, people.Ada)
	for range 2 {
		g.spoil(func([]byte) []byte { return nil })
		g = g.reopen()
	}
	if d := g.Status().Damage; d == nil || d.Complete || !strings.Contains(d.String(), "it is empty") {
		t.Fatalf("the report is %+v", d)
	}
	if aside, _ := filepath.Glob(g.folder.database() + ".damaged-*"); len(aside) != 2 {
		t.Errorf("set aside: %v", aside)
	}
	g.enroll("Ben", people.Ben, people.Front)
	g = g.reopen()
	g.sees(people.Ada, "unclear")
	must(t, g.DismissDamage())
	g.sees(people.Ada, "unknown")
	must(t, g.reopen().Verify(t.Context()))
}

func TestALostCropIsFoundWhenRead(t *testing.T) {
	g := withPeople(t, people.Ada, people.Ben)
	traces := g.traces("Ben")
	g.spoil(flip(traces["crop 0"]))
	g = g.reopen()
	g.sees(people.Ben, "Ben")
	if err := g.Verify(t.Context()); err == nil || !strings.Contains(err.Error(), `"Ben"`) {
		t.Fatalf("Verify: %v", err)
	}
	g.lists("Ada")
	g.sees(people.Ben, "unclear")
	_, err := g.Remove("ben")
	must(t, err)
	if left := tracesIn(t, g.options.Dir, traces); left != nil {
		t.Errorf("%v remain", left)
	}
}

func TestALostNameLeavesAPersonToRename(t *testing.T) {
	g := withPeople(t, people.Ada, people.Ben)
	ben, _ := g.Find("Ben")
	g.spoil(flip([]byte(`"Ben"`)))
	g = g.reopen()
	g.lists("Ada", placeholderName(ben.ID))
	_, err := g.Rename(ben.ID, "Ben")
	must(t, err)
	g.sees(people.Ben, "Ben")
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	g := withPeople(t)
	must(t, g.current().store.file.Update(func(tx *bbolt.Tx) error {
		return putRecord(tx.Bucket([]byte(metaBucket)), headerKey, headerKind, header{Format: storeFormat + 1, Revision: 1}, nil)
	}))
	must(t, g.Close())
	before := folderBytes(t, g.options.Dir)
	if _, err := Open(g.options); err == nil || !strings.Contains(err.Error(), "install a newer edged") {
		t.Errorf("Open: %v", err)
	}
	if !bytes.Equal(folderBytes(t, g.options.Dir), before) {
		t.Error("the folder changed")
	}
}

// Whatever happens to the file, either all is as it was or the owner is told that something is lost.
func FuzzDamage(f *testing.F) {
	source := withPeople(f)
	source.crowd(5)
	_, err := source.Remove("Person 00002")
	must(f, err)
	want := source.People()
	var sound []byte
	must(f, source.current().store.file.View(func(tx *bbolt.Tx) error {
		sound, err = os.ReadFile(source.folder.database())
		sound = sound[:tx.Size()]
		return err
	}))
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		page := random.Uint32() &^ 4095
		f.Add(page+random.Uint32N(64), uint16(0), uint8(1<<random.IntN(8)), false)
		f.Add(page, uint16(4096), uint8(0), false)
		f.Add(random.Uint32(), uint16(0), uint8(0), true)
	}
	f.Fuzz(func(t *testing.T, offset uint32, zeros uint16, flips uint8, cut bool) {
		file, at := bytes.Clone(sound), int(offset%uint32(len(sound)))
		clear(file[at:min(at+int(zeros), len(file))])
		if file[at] ^= flips; cut {
			file = file[:at]
		}
		o := Options{Dir: t.TempDir(), Model: source.options.Model}
		must(t, os.Mkdir(filepath.Join(o.Dir, folderName), 0o700))
		must(t, os.WriteFile(filepath.Join(o.Dir, folderName, fileName), file, 0o600))
		g := openAt(t, o)
		if err := g.Verify(t.Context()); err != nil && g.Status().Damage == nil {
			t.Fatal(err)
		}
		if !g.Status().Damage.lostSomething() && !reflect.DeepEqual(g.People(), want) {
			t.Errorf("silently changed to %+v", g.People())
		}
		if slices.Contains(namesOf(g.People()), "Person 00002") {
			t.Error("someone who was removed is back")
		}
		if !cut && zeros == 0 && len(g.People()) < len(want)-1 {
			t.Errorf("one byte cost more than one person: %v are left", namesOf(g.People()))
		}
	})
}
