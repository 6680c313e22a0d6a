package ota

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"edged/configs"
	"edged/ota/publish"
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
	if wantError(t, err, text); !errors.Is(err, ErrRefused) {
		t.Fatalf("%v is not a refusal", err)
	}
}

func waitFor(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func newSigner(t testing.TB) publish.Signer {
	t.Helper()
	signer, err := publish.GenerateKey(filepath.Join(t.TempDir(), "key"), "")
	must(t, err)
	return signer
}

// site is a published folder on a static web server.
type site struct {
	t      testing.TB
	dir    string
	url    configs.URL
	signer publish.Signer

	mu       sync.Mutex
	requests []*http.Request
	override func(http.ResponseWriter, *http.Request) (handled bool)
}

func newSite(t testing.TB) *site {
	s := &site{t: t, dir: t.TempDir(), signer: newSigner(t)}
	web := httptest.NewServer(s)
	t.Cleanup(web.Close)
	s.url = configs.URL(web.URL)
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r)
	override := s.override
	s.mu.Unlock()
	if override != nil && override(w, r) {
		return
	}
	if r.URL.Path == "/"+signed.ManifestFile {
		manifest, _ := os.ReadFile(s.path(signed.ManifestFile))
		w.Header().Set("ETag", `"`+signed.Hash(manifest)+`"`)
	}
	http.FileServer(http.Dir(s.dir)).ServeHTTP(w, r)
}

// serve answers requests for files with this ending in its own way. A nil handler ends that.
func (s *site) serve(ending string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.override = func(w http.ResponseWriter, r *http.Request) bool {
		if handler == nil || !strings.HasSuffix(r.URL.Path, ending) {
			return false
		}
		handler(w, r)
		return true
	}
}

func (s *site) requestsFor(ending string) (matching []*http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.requests {
		if strings.HasSuffix(r.URL.Path, ending) {
			matching = append(matching, r)
		}
	}
	return matching
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) keys() signed.Keys { return signed.Keys{s.signer.PublicKey()} }

func (s *site) publication(file []byte, rollout int) publish.Publication {
	return publish.Publication{Signer: s.signer, Channel: "stable", Pack: file, Rollout: &rollout, Lifetime: 24 * time.Hour}
}

func (s *site) publish(file []byte, rollout int) signed.Manifest {
	s.t.Helper()
	m, err := publish.Publish(s.dir, s.publication(file, rollout))
	must(s.t, err)
	return m
}

func (s *site) client() *server {
	s.t.Helper()
	client, err := newServer(configs.Updates{URL: s.url})
	must(s.t, err)
	return client
}

func (s *site) edit(name string, change func([]byte) []byte) {
	s.t.Helper()
	file, err := os.ReadFile(s.path(name))
	must(s.t, err)
	must(s.t, os.WriteFile(s.path(name), change(file), 0o600))
}
