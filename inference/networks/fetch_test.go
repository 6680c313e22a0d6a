package networks

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// served returns two sources on a server that answers with each one's path, unless spoil answers for the second.
func served(t *testing.T, spoil http.HandlerFunc) (sources Sources, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); spoil != nil && r.URL.Path == "/b" {
			spoil(w, r)
		} else {
			fmt.Fprint(w, r.URL.Path)
		}
	}))
	t.Cleanup(server.Close)
	for _, name := range []string{"a", "b"} {
		sources = append(sources, Source{name, name + ".bin", server.URL + "/" + name, fmt.Sprintf("%x", sha256.Sum256([]byte("/"+name)))})
	}
	return sources, requests
}

func TestOnlyAbsentAndDamagedFilesAreFetched(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	sources, requests := served(t, nil)
	find := func(wantRequests int32) string {
		t.Helper()
		files, dir, err := sources.Find(t.Context(), io.Discard)
		if err != nil || string(files.Find("b")) != "/b" || requests.Load() != wantRequests {
			t.Fatalf("got %q, %v after %d requests", files, err, requests.Load())
		}
		return dir
	}
	find(2)
	if err := os.WriteFile(filepath.Join(find(2), "b.bin"), []byte("/c"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, _, err := sources.Locate(); err == nil || !strings.Contains(err.Error(), "b.bin has the wrong hash") {
		t.Errorf("a damaged file: %v", err)
	}
	find(3)
}

func TestAFailedFetchSaysWhyAndKeepsOnlyWholeFiles(t *testing.T) {
	for want, spoil := range map[string]http.HandlerFunc{
		"404 Not Found": http.NotFound,
		"wrong hash":    func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Sign in to this network") },
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "2")
			fmt.Fprint(w, "/")
		},
	} {
		sources, _ := served(t, spoil)
		dir := t.TempDir()
		if _, err := sources.Fetch(t.Context(), dir, io.Discard); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "--from") {
			t.Errorf("got %v, want %q", err, want)
		}
		if left, err := os.ReadDir(dir); err != nil || len(left) != 1 {
			t.Errorf("%s: the folder holds %v (%v)", want, left, err)
		}
	}
}
