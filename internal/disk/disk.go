// Package disk writes files so that they survive a power cut, and says in plain words why a write failed.
package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// ErrStorage means that the disk is full, read-only or failing.
var ErrStorage = errors.New("cannot write to the data folder")

// WriteFile replaces a file whole or not at all, and returns once that would survive a power cut.
func WriteFile(path string, content []byte, mode fs.FileMode) error {
	// The temporary file lies beside the real one, so that renaming it is atomic.
	dir := filepath.Dir(path)
	if err := renameio.WriteFile(path, content, mode, renameio.WithStaticPermissions(mode), renameio.WithTempDir(dir)); err != nil {
		return err
	}
	return SyncDir(dir)
}

// Rename moves a file within its folder, and returns once that would survive a power cut.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return Explain(err)
	}
	return SyncDir(filepath.Dir(to))
}

// SyncDir makes the names in a folder survive a power cut.
func SyncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return Explain(errors.Join(dir.Sync(), dir.Close()))
}

// Explain turns a failed write into an ErrStorage that says what to do.
// It returns other errors, and nil, as they are.
func Explain(err error) error {
	if err == nil || errors.Is(err, ErrStorage) {
		return err
	}
	for _, cause := range []struct {
		errno  syscall.Errno
		advice string
	}{
		{unix.ENOSPC, "the disk is full; free some space and try again"},
		{unix.EDQUOT, "the disk quota is used up; free some space and try again"},
		{unix.EFBIG, "the file has reached its size limit; raise the limit and try again"},
		{unix.EROFS, "the disk is read-only; check the card and mount it for writing"},
		{unix.EACCES, "permission is denied; run edged as the user who owns the folder"},
		{unix.EIO, "the disk is failing; replace the card"},
	} {
		// bbolt flattens some errors to text.
		if errors.Is(err, cause.errno) || strings.HasSuffix(err.Error(), cause.errno.Error()) {
			return fmt.Errorf("%w: %s (%w)", ErrStorage, cause.advice, err)
		}
	}
	return err
}

// ReadAtMost returns the first limit bytes of a file.
func ReadAtMost(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, limit))
}
