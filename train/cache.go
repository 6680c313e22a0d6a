package train

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"os"
	"path/filepath"
)

// recipe is part of every cache key. Raise it when a change to the code changes the geometry or the samples.
const recipe = "3"

// cached returns the value kept under a key, or computes and keeps it. A file that cannot be read, as after an
// interrupted run, is computed again.
func cached[T any](folder string, key []byte, compute func() (T, error)) (value T, err error) {
	name := sha256.Sum256(append([]byte(recipe), key...))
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
