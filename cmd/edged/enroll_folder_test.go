package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFrigatesAttemptsAreNobody(t *testing.T) {
	library := t.TempDir()
	for _, name := range []string{"Ada/Ada_1700000000.1.webp", "Train/a.jpg", "train/1700000000.1-abc123-1700000001.2-Ada-0.91.webp"} {
		path := filepath.Join(library, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	var skipped []string
	got, err := listPortraits(library, func(path, _ string) { skipped = append(skipped, filepath.Base(path)) })
	want := []portrait{{"Ada", filepath.Join(library, "Ada/Ada_1700000000.1.webp")}, {"Train", filepath.Join(library, "Train/a.jpg")}}
	if err != nil || !slices.Equal(got, want) || !slices.Equal(skipped, []string{"train"}) {
		t.Errorf("got %v, skipping %v: %v", got, skipped, err)
	}
}
