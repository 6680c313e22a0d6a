package access

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"edged/internal/disk"
)

// ErrStorage marks a token or certificate that cannot be read or written.
var ErrStorage = errors.New("cannot keep the console's secrets in the data folder")

func storageError(cause error) error { return fmt.Errorf("%w: %w", ErrStorage, cause) }

func folderIn(dataDir string) string { return filepath.Join(dataDir, "console") }

// makeFolder creates the private folder, or makes it private again after a careless copy.
func makeFolder(dataDir string) (string, error) {
	folder := folderIn(dataDir)
	if info, err := os.Stat(folder); err == nil && info.Mode().Perm() == 0o700 {
		return folder, nil
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	return folder, os.Chmod(folder, 0o700)
}

// lockFolder lets the daemon and `edged token` agree on who makes a secret. Closing unlocks.
func lockFolder(dataDir string) (io.Closer, error) {
	path, err := makeFolder(dataDir)
	if err != nil {
		return nil, err
	}
	return disk.AwaitLock(context.Background(), path)
}

// boardMark ties a secret to a board, so that cloned cards do not share it.
func boardMark(board string) string {
	sum := sha256.Sum256([]byte(board))
	return hex.EncodeToString(sum[:8])
}
