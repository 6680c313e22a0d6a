// The workers do one thing at a time, which leaves the race detector nothing to find.
//go:build !race

package gallery

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"edged/internal/testkit/crash"
	"edged/internal/testkit/testmodel"
)

var (
	crashes  = flag.Int("crashes", 8, "how often the crash tests kill their worker")
	churnDir = flag.String("churn", "", "enrol and remove in this data folder until killed")
	noModel  = flag.Bool("no-model", false, "churn without running the networks, which take seconds under emulation")
)

// The churn is a fixed sequence of steps: people are enrolled in order of their
// number, and whenever there are more than churnKept, the lowest is removed. So
// a gallery shows by its people alone how many steps it has kept.
const churnKept = 3

func churnName(number int) string { return fmt.Sprintf("Person %07d", number) }

type churner struct {
	*fixture
	named           func(string) *addition
	lowest, highest int // the people are lowest…highest-1
}

// resumeChurn fails unless the gallery is sound, and as it is after some number of whole steps.
func resumeChurn(t *testing.T, o Options) *churner {
	t.Helper()
	c := &churner{fixture: openAt(t, o)}
	if o.Model != nil {
		c.named = prepared(t, o.Model)
	}
	must(t, c.Verify(t.Context()))
	names := namesOf(c.People())
	if len(names) > 0 {
		_, err := fmt.Sscanf(names[0], "Person %d", &c.lowest)
		must(t, err)
	}
	c.highest = c.lowest + len(names)
	for i, name := range names {
		if name != churnName(c.lowest+i) {
			t.Fatalf("someone is missing: %v", names)
		}
	}
	if len(names) > churnKept+1 || c.lowest > 0 && len(names) < churnKept || c.Status().Pending > 0 {
		t.Fatalf("no whole step leaves %v with %+v", names, c.Status())
	}
	for _, trace := range regexp.MustCompile(`Person \d{7}`).FindAll(folderBytes(t, o.Dir), -1) {
		if string(trace) < churnName(c.lowest) {
			t.Fatalf("%s was removed but is still on the disk", trace)
		}
	}
	return c
}

func (c *churner) steps() int { return c.lowest + c.highest }

func (c *churner) step() {
	if c.highest-c.lowest > churnKept {
		_, err := c.Remove(churnName(c.lowest))
		must(c.tb, err)
		c.lowest++
		return
	}
	c.highest++
	name := churnName(c.highest - 1)
	if c.named == nil {
		must(c.tb, c.change(func(s state) error { return c.commit(madeUpEnrolment(s, name)) }))
		return
	}
	a := c.named(name)
	a.jpeg = append(slices.Clip(a.jpeg), a.who...) // The name also marks the crop as a trace.
	must(c.tb, c.add([]*addition{a}))
	must(c.tb, a.refusal)
}

// madeUpEnrolment returns the commit of an enrolment, with a crop and a template of the usual size.
func madeUpEnrolment(s state, name string) (state, change) {
	p, crop := newPerson(name), append(bytes.Repeat([]byte{0xFF}, 30000), name...)
	f := newFace(p.ID, false, crop, now())
	p = p.with(f)
	s.people = s.people.clone()
	s.people.put(p)
	return s, change{people: []Person{p}, crops: []storedCrop{{f, crop}}, model: "none", templates: templates{f.ID: make([]float32, 2000)}}
}

// TestChurn takes a few steps. With -churn it is the worker that the crash
// tests kill: it prints the steps that it finds kept, then each one that it completes.
func TestChurn(t *testing.T) {
	o := Options{Dir: *churnDir}
	if !*noModel {
		o.Model = testmodel.Load(t)
	}
	if o.Dir == "" {
		o.Dir = t.TempDir()
	}
	c := resumeChurn(t, o)
	for *churnDir != "" || c.steps() < 10 {
		if *churnDir != "" {
			crash.Acknowledge(c.steps())
		}
		c.step()
	}
	must(t, c.Close())
	if kept := resumeChurn(t, o).steps(); kept != 10 {
		t.Errorf("%d of 10 steps were kept", kept)
	}
}

func TestKillsLoseNothing(t *testing.T) {
	dir := t.TempDir()
	crash.Repeatedly(t, *crashes, func() (func() (string, bool), func()) {
		output, input := io.Pipe()
		worker := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestChurn$", "-churn", dir)
		worker.Stdout, worker.Stderr = input, input
		must(t, worker.Start())
		go func() { _ = input.CloseWithError(worker.Wait()) }() // It is waited for by reading to the end.
		lines := bufio.NewScanner(output)
		return func() (string, bool) { ok := lines.Scan(); return lines.Text(), ok }, func() { _ = worker.Process.Kill() }
	})
}
