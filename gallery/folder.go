package gallery

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"edged/internal/boltfile"
	"edged/internal/disk"
)

const (
	folderName = "gallery"
	fileName   = "gallery.db"
	lockRetry  = 20 * time.Millisecond
)

var errReadOnly = errors.New("the gallery was opened for reading only")

// folder is the gallery's part of the data folder. It carries the lock, because
// the database's own lock is no help while that file is created or replaced.
type folder struct {
	path     string
	readOnly bool
	lock     *os.File // nil until the folder exists
}

func (f *folder) database() string { return filepath.Join(f.path, fileName) }

// acquire creates the folder, if it may, and locks it.
func (f *folder) acquire(wait time.Duration) error {
	if f.lock != nil {
		return nil
	}
	if _, err := os.Stat(f.path); errors.Is(err, fs.ErrNotExist) && !f.readOnly {
		if err := makeFolder(f.path); err != nil {
			return err
		}
	}
	dir, err := os.Open(f.path)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(wait); ; time.Sleep(lockRetry) {
		if err = disk.Lock(dir, !f.readOnly); err == nil {
			f.lock = dir
			f.keepPrivate()
			return nil
		}
		if !errors.Is(err, ErrBusy) || time.Now().After(deadline) {
			return errors.Join(err, dir.Close())
		}
	}
}

// keepPrivate shuts a folder that was opened to others, as by a copy from a backup.
func (f *folder) keepPrivate() {
	if info, err := f.lock.Stat(); err == nil && !f.readOnly && info.Mode().Perm()&0o077 != 0 {
		_ = f.lock.Chmod(0o700) // A read-only disk refuses, and recognition must go on.
	}
}

// isOurs is false for root in a service's folder, where a file that root creates would shut the service out.
func (f *folder) isOurs() bool {
	var info unix.Stat_t
	return unix.Stat(f.path, &info) == nil && int(info.Uid) == os.Geteuid()
}

// makeFolder is os.MkdirAll with each new name synced.
func makeFolder(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(parent); errors.Is(err, fs.ErrNotExist) && parent != path {
		if err := makeFolder(parent); err != nil {
			return err
		}
	}
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return disk.Explain(err)
	}
	return disk.SyncDir(parent)
}

func (f *folder) release() error {
	if f.lock == nil {
		return nil
	}
	return f.lock.Close()
}

// openStore opens the database for writing where it can, and else for reading.
func (f *folder) openStore(wait time.Duration) (*store, error) {
	s := &store{unwritable: errReadOnly}
	err := f.acquire(wait)
	if err == nil && !f.readOnly {
		s.file, err = boltfile.Open(f.database(), boltfile.Options{Init: initStore, NoFallback: true})
	}
	if !f.readOnly {
		if s.unwritable = err; !errors.Is(err, ErrStorage) {
			return s, err
		}
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s.file, err = boltfile.Open(f.database(), boltfile.Options{ReadOnly: true, NoFallback: true})
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	return s, err
}
