package train

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// cacheOf returns the folder for this very program's results, since any change to the code may change them. It
// deletes those of other programs.
func cacheOf(root string) (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	own := filepath.Join(root, fmt.Sprintf("edged-%.8x", sha256.Sum256(program)))
	entries, _ := os.ReadDir(root) // there may be none yet
	for _, e := range entries {
		if other := filepath.Join(root, e.Name()); other != own && cacheName.MatchString(e.Name()) {
			err = errors.Join(err, os.RemoveAll(other))
		}
	}
	return own, err
}

var cacheName = regexp.MustCompile(`^edged-[0-9a-f]{16}$`)

// cached returns the value kept under a key, or computes and keeps it. A file that cannot be read, as after an
// interrupted run, is computed again.
func cached[T any](folder string, key []byte, compute func() (T, error)) (value T, err error) {
	name := sha256.Sum256(key)
	path := filepath.Join(folder, hex.EncodeToString(name[:16]))
	if content, err := os.ReadFile(path); err == nil && gob.NewDecoder(bytes.NewReader(content)).Decode(&value) == nil {
		return value, nil
	}
	if value, err = compute(); err != nil {
		return value, err
	}
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(value); err != nil {
		return value, err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return value, err
	}
	return value, os.WriteFile(path, content.Bytes(), 0o600)
}
