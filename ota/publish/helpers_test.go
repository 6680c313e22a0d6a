package publish

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"edged/ota/signed"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one with %q", err, text)
	}
}

func wantRefusal(t testing.TB, err error, text string) {
	t.Helper()
	if wantError(t, err, text); !errors.Is(err, signed.ErrRefused) {
		t.Fatalf("%v is not a refusal", err)
	}
}

func newSigner(t testing.TB) Signer {
	t.Helper()
	signer, err := GenerateKey(filepath.Join(t.TempDir(), "key"), "")
	must(t, err)
	return signer
}

// folder is a published folder and its owner's key.
type folder struct {
	t      *testing.T
	dir    string
	signer Signer
}

func newFolder(t *testing.T) *folder { return &folder{t, t.TempDir(), newSigner(t)} }

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *folder) keys() signed.Keys { return signed.Keys{f.signer.PublicKey()} }

func (f *folder) manifestFile() []byte {
	file, err := os.ReadFile(f.path(signed.ManifestFile))
	must(f.t, err)
	return file
}

func (f *folder) publication(file []byte, rollout int) Publication {
	return Publication{Signer: f.signer, Channel: "stable", Pack: file, Rollout: &rollout, Lifetime: 24 * time.Hour}
}

func (f *folder) publish(file []byte, rollout int) signed.Manifest {
	f.t.Helper()
	m, err := Publish(f.dir, f.publication(file, rollout))
	must(f.t, err)
	return m
}
