package boltfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"edged/internal/disk"

	"go.etcd.io/bbolt"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func marker(i int) []byte { return fmt.Appendf(nil, "<secret %04d>", i) }

func put(i, repeats int) func(*bbolt.Tx) error {
	return func(tx *bbolt.Tx) error {
		b, err := tx.CreateBucketIfNotExists([]byte{'b', byte(i % 3)})
		if err != nil {
			return err
		}
		return b.Put(fmt.Append(nil, i), bytes.Repeat(marker(i), repeats))
	}
}

func remove(i int) func(*bbolt.Tx) error {
	return func(tx *bbolt.Tx) error { return tx.Bucket([]byte{'b', byte(i % 3)}).Delete(fmt.Append(nil, i)) }
}

// filled returns a file with values of many sizes, branch pages, an inline bucket and free pages.
func filled(t testing.TB, count int) (*File, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.db")
	f, err := Open(path, Options{Init: func(tx *bbolt.Tx) error {
		b, err := tx.CreateBucket([]byte("small"))
		if err != nil {
			return err
		}
		return b.Put([]byte("key"), []byte("value"))
	}})
	must(t, err)
	t.Cleanup(func() { must(t, f.Close()) })
	f.db.NoSync = true
	random := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		must(t, f.Update(put(i, 1<<random.IntN(10))))
	}
	return f, path
}

func onDisk(t *testing.T, path string, i int) bool {
	t.Helper()
	raw, err := os.ReadFile(path)
	must(t, err)
	return bytes.Contains(raw, marker(i))
}

func TestEraseLeavesNoTraceAndKeepsTheRest(t *testing.T) {
	const count = 120
	f, path := filled(t, count)
	order := rand.New(rand.NewPCG(3, 4)).Perm(count)
	for done, i := range order {
		if !onDisk(t, path, i) {
			t.Fatalf("value %d was lost after %d erasures", i, done)
		}
		must(t, f.Erase(remove(i)))
		if onDisk(t, path, i) {
			t.Fatalf("value %d is still in the file", i)
		}
		must(t, checkPages(f.file, true))
		must(t, f.View(func(tx *bbolt.Tx) error { return <-tx.Check() }))
	}
}

func TestOpenFinishesAnInterruptedErase(t *testing.T) {
	f, path := filled(t, 20)
	must(t, f.Update(func(tx *bbolt.Tx) error {
		_, err := tx.CreateBucket([]byte(erasingBucket))
		return errors.Join(err, remove(7)(tx))
	}))
	must(t, f.Close())
	if !onDisk(t, path, 7) {
		t.Fatal("a plain delete should leave the value in the file")
	}
	f, err := Open(path, Options{})
	must(t, err)
	must(t, f.Close())
	if onDisk(t, path, 7) {
		t.Error("the value is still in the file")
	}
}

func TestOpenRefuses(t *testing.T) {
	f, path := filled(t, 20)
	if _, err := Open(path, Options{ReadOnly: true}); !errors.Is(err, disk.ErrBusy) {
		t.Errorf("beside a writer: %v", err)
	}
	must(t, f.Close())
	raw, err := os.ReadFile(path)
	must(t, err)
	tornMeta := bytes.Clone(raw)
	tornMeta[40] ^= 1
	for name, content := range map[string][]byte{
		"empty": {}, "cut short": raw[:5*pageSize], "zeros": make([]byte, len(raw)), "torn meta": tornMeta,
	} {
		must(t, os.WriteFile(path, content, 0o600))
		if _, err := Open(path, Options{NoFallback: true}); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v", name, err)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(after, content) {
			t.Errorf("%s: the file was changed", name)
		}
	}
	if _, err := Open(path+"-missing", Options{ReadOnly: true}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a reader must not create the file: %v", err)
	}
}

func TestAPanicIsDamageOnlyIfTheFileIs(t *testing.T) {
	f, path := filled(t, 20)
	buggy := func(tx *bbolt.Tx) error { return tx.Bucket([]byte("absent")).Delete([]byte("key")) }
	for _, run := range []func(func(*bbolt.Tx) error) error{f.View, f.Update, f.Erase} {
		if err := run(buggy); err == nil || errors.Is(err, ErrDamaged) {
			t.Errorf("a bug gave %v", err)
		}
	}
	must(t, f.Update(put(1, 1)))

	read := func(tx *bbolt.Tx) error {
		return tx.Bucket([]byte{'b', 0}).ForEach(func(_, _ []byte) error { return nil })
	}
	info, err := os.Stat(path)
	must(t, err)
	must(t, zero(f.file, 2*pageSize, info.Size()))
	if err := f.View(read); !errors.Is(err, ErrDamaged) {
		t.Errorf("pages that were wiped under an open file gave %v", err)
	}
	must(t, os.Truncate(path, 2*pageSize))
	if err := f.View(read); !errors.Is(err, ErrDamaged) {
		t.Errorf("pages that cannot be read gave %v", err)
	}
}

func TestAnotherVersionOfBboltIsNoDamage(t *testing.T) {
	f, path := filled(t, 20)
	must(t, f.Close())
	raw, err := os.ReadFile(path)
	must(t, err)
	for name, c := range map[string]struct {
		pages             []int
		resealed, damaged bool
	}{
		"both pages":       {pages: []int{0, 1}, resealed: true},
		"one page":         {pages: []int{1}, resealed: true},
		"another checksum": {pages: []int{0, 1}},
		"a flipped bit":    {pages: []int{0}, damaged: true},
	} {
		content := bytes.Clone(raw)
		for _, page := range c.pages {
			meta, sum := content[page*pageSize+headerSize:], fnv.New64a()
			binary.NativeEndian.PutUint32(meta[4:], boltVersion+1)
			if _, _ = sum.Write(meta[:56]); c.resealed {
				binary.NativeEndian.PutUint64(meta[56:], sum.Sum64())
			}
		}
		must(t, os.WriteFile(path, content, 0o600))
		_, err := Open(path, Options{NoFallback: true})
		if err == nil || errors.Is(err, ErrDamaged) != c.damaged || strings.Contains(err.Error(), "newer edged") == c.damaged {
			t.Errorf("%s: %v", name, err)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(after, content) {
			t.Errorf("%s: the file was changed", name)
		}
	}
}

// A file that passes the check must be one that bbolt can read and change.
func FuzzPages(f *testing.F) {
	source, path := filled(f, 40)
	must(f, source.Close())
	raw, err := os.ReadFile(path)
	must(f, err)
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		f.Add(uint32(random.IntN(40)*pageSize+random.IntN(64)), []byte{1 << random.IntN(8)})
	}
	f.Fuzz(func(t *testing.T, offset uint32, flips []byte) {
		content := bytes.Clone(raw)
		for i, flip := range flips {
			content[(uint64(offset)+uint64(i))%uint64(len(content))] ^= flip
		}
		must(t, os.WriteFile(path, content, 0o600))
		file, err := Open(path, Options{})
		if errors.Is(err, ErrDamaged) {
			return
		}
		must(t, err)
		defer func() { must(t, file.Close()) }()
		file.db.NoSync = true
		must(t, file.Update(put(1, 100)))
		must(t, checkPages(file.file, false))
	})
}
