package main

import (
	"os"
	"path/filepath"
	"testing"
)

// Generating also runs every WORD through llvm-mc, so this holds each encoding to the mnemonic beside it.
func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, err := os.ReadFile(filepath.Join("..", name)); err != nil || string(got) != want {
			t.Errorf("%s is missing or out of date: run go generate ./internal/kernel", name)
		}
	}
	assembly, err := filepath.Glob("../*.s")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range assembly {
		if files[filepath.Base(path)] == "" {
			t.Errorf("%s does not come from the generator", path)
		}
	}
}
