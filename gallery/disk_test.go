package gallery

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	"edged/internal/people"
)

// survivesFailingDisk checks a gallery of Ada and Ben, whose disk refuses writes from fail until mend.
func survivesFailingDisk(t *testing.T, g *fixture, cause string, fail, mend func()) {
	t.Helper()
	backup := withPeople(t, people.Dan, people.Esha).export()
	enrollCleo := func() error {
		_, err := g.Enroll(t.Context(), Enrolment{Name: "Cleo", Photo: people.Cleo.Picture(people.Front)})
		return err
	}
	refusesAndRecognises := func() {
		t.Helper()
		wantError(t, enrollCleo(), ErrStorage, cause)
		// A merge, because a change that shrinks the gallery may fit in the file's own free pages.
		_, err := g.Import(t.Context(), bytes.NewReader(backup), ImportOptions{})
		wantError(t, err, ErrStorage, cause)
		g.lists("Ada", "Ben")
		g.sees(people.Ada, "Ada")
		g.sees(people.Cleo, "unknown")
	}
	fail()
	refusesAndRecognises()
	g = g.reopen()
	refusesAndRecognises()
	must(t, g.Switch(t.Context(), otherModel(t, 1)))
	refusesAndRecognises()
	g = g.reopen(func(o *Options) { o.Model = otherModel(t, 2) })
	must(t, g.Rebuild(t.Context(), nil))
	refusesAndRecognises()

	mend()
	must(t, enrollCleo())
	g.sees(people.Ada, "Ada")
	g = g.reopen()
	g.lists("Ada", "Ben", "Cleo")
	must(t, g.Verify(t.Context()))
}

// A limit on file size refuses writes as a full disk does, and needs no
// privileges. It binds a whole process, so the test runs in a child.
func TestADiskThatTakesNoWrites(t *testing.T) {
	const inChild = "EDGED_TEST_LIMITED"
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	var usual unix.Rlimit
	must(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))
	survivesFailingDisk(t, withPeople(t, people.Ada, people.Ben), "size limit",
		func() { must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 0, Max: usual.Max})) },
		func() { must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &usual)) })
}
