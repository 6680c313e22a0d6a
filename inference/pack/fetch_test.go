package pack

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
)

// smallTarball writes a package laid out like the real one, holding smallPack's networks.
func smallTarball(t *testing.T) (path, hash string) {
	t.Helper()
	var file bytes.Buffer
	zipped := gzip.NewWriter(&file)
	archive := tar.NewWriter(zipped)
	for _, part := range smallPack().parts() {
		must(t, archive.WriteHeader(&tar.Header{Name: "package/models/" + part.published, Size: int64(len(*part.data))}))
		_, err := archive.Write(*part.data)
		must(t, err)
	}
	must(t, errors.Join(archive.Close(), zipped.Close()))
	path = filepath.Join(t.TempDir(), packageTarball)
	must(t, os.WriteFile(path, file.Bytes(), 0o600))
	return path, fmt.Sprintf("%x", sha256.Sum256(file.Bytes()))
}

// scriptedNPM puts a shell script ahead of npm on the PATH.
func scriptedNPM(t *testing.T, script string) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "npm"), []byte("#!/bin/sh\n"+script), 0o700))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFiles(t *testing.T, dir string, want int) {
	t.Helper()
	if left, err := os.ReadDir(dir); err != nil || len(left) != want {
		t.Errorf("the folder holds %v (%v), want %d files", left, err, want)
	}
}

func TestFetchesAtOnceDownloadOnce(t *testing.T) {
	tarball, hash := smallTarball(t)
	dir, calls := t.TempDir(), filepath.Join(t.TempDir(), "calls")
	scriptedNPM(t, fmt.Sprintf("echo \"$1 $2\" >> %q; sleep 0.1; cp %q .", calls, tarball))
	must(t, os.MkdirAll(filepath.Join(dir, ".fetching", "left-by-a-kill"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, NetworksFile), []byte(magic+" but damaged"), 0o600))
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if got, err := fetch(t.Context(), dir, FetchOptions{}, hash); err != nil || !reflect.DeepEqual(got, smallPack().Networks) {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
	all.Wait()
	if got, _ := os.ReadFile(calls); string(got) != "pack "+packageSpec+"\n" {
		t.Errorf("npm was run as %q", got)
	}
	wantFiles(t, dir, 1)
}

func TestFetchFromTarballNeedsNoNPM(t *testing.T) {
	tarball, hash := smallTarball(t)
	t.Setenv("PATH", "")
	dir := t.TempDir()
	_, err := fetch(t.Context(), dir, FetchOptions{Tarball: tarball}, hash)
	must(t, err)
	if got, err := readNetworks(dir); err != nil || !reflect.DeepEqual(got, smallPack().Networks) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFailedFetchSaysWhyAndLeavesNothing(t *testing.T) {
	for want, script := range map[string]string{
		"npm is needed":     "",
		"wrong hash":        "echo other > " + packageTarball,
		"(socket hang up)":  "echo half > " + packageTarball + `; printf %s '{"error":{"summary":"socket hang up\nmore"}}'; exit 1`,
		"(exit status 127)": "exit 127",
		"was interrupted":   "echo half > " + packageTarball + "; sleep 60",
	} {
		t.Run(want, func(t *testing.T) {
			scriptedNPM(t, script)
			if script == "" {
				t.Setenv("PATH", "")
			}
			patience := time.Minute
			if strings.Contains(script, "sleep") {
				patience = 200 * time.Millisecond
			}
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			dir := t.TempDir()
			_, err := FetchNetworks(ctx, dir, FetchOptions{})
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("got %q", err)
			}
			wantFiles(t, dir, 0)
		})
	}
}
