//go:build proof

package gallery

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"edged/internal/people"
	"edged/internal/testkit/testmodel"
)

// These tests mount file systems, so `make gallery-disks` runs them in a user namespace.

func onSmallDisk(t *testing.T) *fixture {
	t.Helper()
	dir := t.TempDir()
	must(t, unix.Mount("test", dir, "tmpfs", 0, "size=2m"))
	t.Cleanup(func() { must(t, unix.Unmount(dir, 0)) })
	g := openAt(t, Options{Dir: dir, Model: testmodel.Load(t)})
	g.enroll("Ada", people.Ada, people.Front)
	g.enroll("Ben", people.Ben, people.Front)
	return g
}

func fill(t *testing.T, dir string) (free func()) {
	t.Helper()
	filler := filepath.Join(dir, "filler")
	if err := os.WriteFile(filler, make([]byte, 2<<20), 0o600); err == nil {
		t.Fatal("the disk is not full")
	}
	return func() { must(t, os.Remove(filler)) }
}

func TestDiskFull(t *testing.T) {
	g := onSmallDisk(t)
	var free func()
	survivesFailingDisk(t, g, "the disk is full", func() { free = fill(t, g.options.Dir) }, func() { free() })
}

func TestDiskFullStillErases(t *testing.T) {
	g := onSmallDisk(t)
	g.enroll("Cleo", people.Cleo, people.Front)
	traces := g.traces("Ben")
	fill(t, g.options.Dir)
	_, err := g.Remove("Ben")
	must(t, err)
	if left := tracesIn(t, g.options.Dir, traces); left != nil {
		t.Errorf("%v remain", left)
	}
}

func remount(t *testing.T, g *fixture, flags uintptr) {
	t.Helper()
	must(t, unix.Mount("", g.options.Dir, "", unix.MS_REMOUNT|flags, ""))
}

func TestDiskReadOnly(t *testing.T) {
	g := onSmallDisk(t)
	must(t, g.Close())
	remount(t, g, unix.MS_RDONLY)
	g = g.reopen()
	if why := g.Status().Unwritable; !strings.Contains(why, "the disk is read-only") {
		t.Errorf("the status says %q", why)
	}
	survivesFailingDisk(t, g, "the disk is read-only", func() {}, func() { remount(t, g, 0) })
}

func TestDiskReadOnlyAndDamaged(t *testing.T) {
	g := onSmallDisk(t)
	g.spoil(func(file []byte) []byte { clear(file[:8192]); return file })
	remount(t, g, unix.MS_RDONLY)
	g = g.reopen()
	g.sees(people.Ada, "Ada")
	_, err := g.Remove("Ada")
	wantError(t, err, ErrStorage, "the disk is read-only")
	remount(t, g, 0)
	_, err = g.Rename("Ada", "Zoe")
	must(t, err)
	if d := g.Status().Damage; d == nil || !d.Complete || d.SetAside == "" {
		t.Errorf("the report is %+v", d)
	}
}
