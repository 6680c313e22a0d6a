package history

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"go.etcd.io/bbolt"

	"edged/internal/boltfile"
	"edged/internal/disk"
)

const (
	fileName = "history.db"
	// damagedSuffix names a damaged file until its records have been saved.
	damagedSuffix = ".damaged"
	// doomedSuffix names a file while it is being overwritten.
	doomedSuffix = ".erasing"
)

// file opens on first use, and exists only once there is a visit. Without it, transactions do nothing.
// view is safe for concurrent use; the other methods need History.writing.
type file struct {
	path string

	mu sync.Mutex
	db *boltfile.File
	// unwritable is why db is open only for reading.
	unwritable error
	// retired keeps a late request from taking the file away from the history that follows this one.
	retired atomic.Bool
}

var errClosed = errors.New("the history is being restarted or stopped; try again")

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// open returns nil if there is no file.
func (f *file) open() (*boltfile.File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.retired.Load() {
		return nil, errClosed
	}
	if f.db != nil || !exists(f.path) {
		return f.db, nil
	}
	db, err := boltfile.Open(f.path, boltfile.Options{})
	if f.unwritable = nil; errors.Is(err, disk.ErrStorage) {
		f.unwritable = err
		db, err = boltfile.Open(f.path, boltfile.Options{ReadOnly: true})
	}
	f.db = db
	return db, err
}

func (f *file) create(h header) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if exists(f.path) {
		return nil
	}
	db, err := boltfile.Open(f.path, boltfile.Options{Init: func(tx *bbolt.Tx) error { return initStore(tx, h) }})
	if err == nil {
		f.db, f.unwritable = db, nil
	}
	return err
}

func (f *file) close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.shut()
}

func (f *file) shut() (err error) {
	if f.db != nil {
		err = f.db.Close()
	}
	f.db = nil
	return err
}

func (f *file) view(fn func(*store) error) error {
	db, err := f.open()
	if db == nil {
		return err
	}
	return db.View(func(tx *bbolt.Tx) error {
		s, err := readStore(tx)
		if err != nil {
			return err
		}
		return fn(s)
	})
}

func (f *file) update(fn func(*store) error) error { return f.change((*boltfile.File).Update, fn) }

// erase is update, after which nothing that was ever deleted is left on the disk.
func (f *file) erase(fn func(*store) error) error { return f.change((*boltfile.File).Erase, fn) }

func (f *file) change(commit func(*boltfile.File, func(*bbolt.Tx) error) error, fn func(*store) error) error {
	db, err := f.open()
	if db == nil {
		return err
	}
	if f.unwritable != nil {
		return errors.Join(f.unwritable, f.close()) // The next attempt opens it anew.
	}
	err = commit(db, func(tx *bbolt.Tx) error {
		s, err := readStore(tx)
		if err == nil {
			err = fn(s)
		}
		if err != nil {
			return err
		}
		return s.putHeader()
	})
	if errors.Is(err, boltfile.ErrNotErased) {
		return errors.Join(err, f.close()) // Opening finishes the erasure.
	}
	return err
}

// destroy erases the file.
func (f *file) destroy() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.retired.Load() {
		return errClosed
	}
	return errors.Join(f.shut(), shred(f.path+damagedSuffix), shred(f.path))
}

// shred overwrites and removes a file. It loses its name first, so that a power cut cannot leave half of it for damage.
func shred(path string) error {
	doomed := filepath.Join(filepath.Dir(path), fileName+doomedSuffix)
	if exists(path) {
		if err := disk.Rename(path, doomed); err != nil {
			return err
		}
	}
	if !exists(doomed) {
		return nil
	}
	target, err := os.OpenFile(doomed, os.O_RDWR, 0)
	if err != nil {
		return disk.Explain(err)
	}
	defer target.Close()
	if err := boltfile.Sift(target, func([]byte) bool { return false }); err != nil {
		return err
	}
	return disk.Explain(os.Remove(doomed))
}
