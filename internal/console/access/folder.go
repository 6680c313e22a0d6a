package access

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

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
	if err := os.Chmod(folder, 0o700); err != nil { //nolint:gosec // A folder needs its x bit.
		return "", err
	}
	return folder, inheritOwner(folder, dataDir)
}

// inheritOwner keeps `sudo edged token` from making files that the service cannot read.
func inheritOwner(path, parent string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	info, err := os.Stat(parent)
	if err != nil {
		return err
	}
	owner, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return nil
	}
	return os.Lchown(path, int(owner.Uid), int(owner.Gid))
}

// writePrivate replaces a file in one step.
func writePrivate(path string, content []byte) error {
	if err := renameio.WriteFile(path, content, 0o600, renameio.WithStaticPermissions(0o600),
		renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return err
	}
	return inheritOwner(path, filepath.Dir(path))
}

// lockFolder lets the daemon and `edged token` agree on who makes a secret. Closing unlocks.
func lockFolder(dataDir string) (*os.File, error) {
	path, err := makeFolder(dataDir)
	if err != nil {
		return nil, err
	}
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		_ = folder.Close()
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return folder, nil
}

// boardMark ties a secret to a board, so that cloned cards do not share it.
func boardMark(board string) string {
	sum := sha256.Sum256([]byte(board))
	return hex.EncodeToString(sum[:8])
}
