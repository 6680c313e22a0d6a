package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"edged/internal/kernel"
	"edged/internal/people"
	"edged/internal/testkit/binary"
	"edged/internal/testkit/testmodel"
)

func TestBenchTimesEveryStage(t *testing.T) {
	model := testmodel.Load(t) // also fetches the networks
	bench := func(kernels string, args ...string) ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), binary.Path(t), append([]string{"bench", "--time", "0s", "--data", t.TempDir()}, args...)...)
		cmd.Env = append(os.Environ(), kernel.Variable+"="+kernels)
		return cmd.Output()
	}
	out, err := bench("", "--json")
	if err != nil {
		t.Fatal(err)
	}
	ms := map[string]float64{}
	for line := range bytes.Lines(out) {
		var s stageTime
		if err := json.Unmarshal(line, &s); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		ms[s.Stage] = s.MS
	}
	want := []string{"detector-vga", "mesh", "embedder", "search-10k", "follow", "search-vga"}
	for _, stage := range model.Stages() {
		want = append(want, stage.Name)
	}
	for _, stage := range want {
		if ms[stage] <= 0 {
			t.Errorf("no time for %s in\n%s", stage, out)
		}
	}

	out, err = bench(kernel.Name())
	if text := string(out); err != nil || !strings.Contains(text, "Kernels: "+kernel.Name()) || !strings.Contains(text, "while naming a face") {
		t.Errorf("the text lacks the kernels or the frame rate: %v\n%s", err, out)
	}
	if out, err := bench("mmx"); err == nil {
		t.Errorf("unknown kernels were accepted:\n%s", out)
	}
}

// BenchmarkOneFace finds and describes the face in a photo of 400×400.
func BenchmarkOneFace(b *testing.B) {
	model, photo := testmodel.Load(b), people.Ada.Picture(people.Left)
	faces := model.Find(photo)
	if len(faces) != 1 {
		b.Fatalf("found %d faces", len(faces))
	}
	model.Describe(photo, &faces[0])
	b.Run("find", func(b *testing.B) {
		for b.Loop() {
			model.Find(photo)
		}
	})
	b.Run("describe", func(b *testing.B) {
		for b.Loop() {
			model.Describe(photo, &faces[0])
		}
	})
}
