package inference_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"edged/gallery"
	"edged/inference"
	"edged/inference/pack"
	"edged/internal/event"
	"edged/internal/people"
	"edged/internal/testkit/testindex"
	"edged/internal/testkit/testmodel"
)

func TestTheReleasedPackStillOpensAndNamesPeople(t *testing.T) {
	// The hash is that of what the release's `edged model export --version 2` wrote.
	file := testmodel.ReleasedFile(t)
	if sum := fmt.Sprintf("%x", sha256.Sum256(file)); sum != "48ddabaaa8aec292f09cbcc161cd3e95af6864f6230b52f8bae5e577ddf162f4" {
		t.Fatalf("this is not the released pack: %s", sum)
	}
	p, err := pack.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	m, err := inference.Load(p, inference.Options{})
	if err == nil {
		err = m.SelfTest()
	}
	if err != nil {
		t.Fatal(err)
	}
	ix := gallery.NewIndex(m, []gallery.Entry{testindex.Entry(t, m, people.Ada, people.Front), testindex.Entry(t, m, people.Ben, people.Front)}, true)
	for who, want := range map[people.Person]event.Decision{people.Ben: event.Known, people.Finn: event.Unknown} {
		photo := who.Picture(people.Smiling)
		if match := ix.Match(m.Describe(photo, &m.Find(photo)[0]), gallery.Normal); match.Decision != want || want == event.Known && match.Name != who.Name() {
			t.Errorf("%s: %+v", who.Name(), match)
		}
	}
}

// The numbers are what this code gives. If they change, so do stored templates: raise templateRecipe, then renew them.
func TestTemplatesChangeOnlyWithTheModelsID(t *testing.T) {
	p, err := pack.Decode(testmodel.ReleasedFile(t))
	if err != nil {
		t.Fatal(err)
	}
	m, err := inference.Load(p, inference.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var sums [4]float32
	for i, v := range testindex.Entry(t, m, people.Ada, people.Front).Template {
		sums[i%len(sums)] += v
	}
	want := [...]float32{-1.551, -2.146, -2.955, 7.779}
	if !strings.HasSuffix(m.ID(), "-t2") || !slices.EqualFunc(sums[:], want[:], func(a, b float32) bool { return max(a-b, b-a) < 0.01 }) {
		t.Errorf("model %s gives a template with the sums %v", m.ID(), sums)
	}
}
