//go:build !race

package train

import (
	"bytes"
	"testing"

	"edged/inference"
	"edged/internal/testkit/testmodel"
)

// This takes about a minute, and ten times that under the race detector.
func TestTrainingGivesAPackThatRecognisesAndIsReproducible(t *testing.T) {
	o := Options{Free: []string{writePeople(t, LeastPeople)}, Seed: 7, Version: 9, Lessons: 1, Cache: t.TempDir(), Progress: quiet}
	trained, rows, err := Train(t.Context(), o, testmodel.Pack(t).Networks, testmodel.Load(t))
	if err != nil {
		t.Fatal(err)
	}
	m, err := inference.Load(trained, inference.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := m.SelfTest(); err != nil || m.Version() != 9 {
		t.Errorf("version %d: %v", m.Version(), err)
	}
	packs := map[string]bool{}
	for _, row := range rows {
		if packs[row.Pack] = true; row.Probes == "near" && row.Rank1 < 50 {
			t.Errorf("%+v", row)
		}
	}
	if !packs["new"] || !packs["current"] {
		t.Errorf("the report compares only %v", packs)
	}
	again, _, err := Train(t.Context(), o, testmodel.Pack(t).Networks, testmodel.Load(t))
	if err != nil || !bytes.Equal(again.Encode(), trained.Encode()) {
		t.Errorf("a second run, from the cache, gives another pack: %v", err)
	}
}
