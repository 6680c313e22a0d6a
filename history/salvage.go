package history

import (
	"errors"
	"os"
	"slices"

	"edged/internal/boltfile"
	"edged/internal/disk"
)

// salvageBytes bounds the records of one commit of a recovery.
const salvageBytes = 1 << 20

// mending runs fn, and again after recovering from damage that it meets. It first finishes what a power cut interrupted.
func (h *History) mending(fn func() error) error {
	f := &h.file
	if f.retired.Load() {
		return errClosed
	}
	if err := f.salvage(); err != nil {
		return err
	}
	err := fn()
	if !errors.Is(err, boltfile.ErrDamaged) {
		return err
	}
	h.followed.Store(nil)
	h.log.Warn("the history was found damaged; the visits that can be read are recovered", "cause", err)
	f.mu.Lock()
	err = errors.Join(f.shut(), disk.Rename(f.path, f.path+damagedSuffix))
	f.mu.Unlock()
	if err == nil {
		err = f.salvage()
	}
	if err != nil {
		return err
	}
	return fn()
}

// salvage moves the intact records of a damaged file to a new one. The damaged file is then erased, since no
// removal could reach into it.
func (f *file) salvage() error {
	if path := f.path + damagedSuffix; exists(path) {
		// What an interrupted recovery left is made again.
		if err := errors.Join(f.close(), shred(f.path), f.copyRecords(path)); err != nil {
			return err
		}
	}
	return shred(f.path + damagedSuffix)
}

func (f *file) copyRecords(path string) error {
	damaged, err := os.Open(path)
	if err != nil {
		return err
	}
	defer damaged.Close()
	info, err := damaged.Stat()
	if err != nil {
		return err
	}
	// Should the header be lost, nothing expires until a daemon says how long to keep it.
	newest, written := header{Format: format, Keep: forever, KeepPictures: forever}, make(payload, labelStart)
	for p := range boltfile.Salvage(damaged, info.Size()) {
		if payload(p).is(headerKind) && payload(p).newerThan(written) {
			if _, err := payload(p).decode(headerKind, &newest); err == nil {
				written = p
			}
		}
	}
	if err := newest.checkFormat(); err != nil {
		return err
	}
	newest.Visits, newest.PictureBytes = 0, 0
	if err := f.create(newest); err != nil {
		return err
	}
	// Each kind is of use only with the one before it.
	for _, k := range []kind{memberKind, visitKind, lookKind, pictureKind} {
		if err := f.copyKind(damaged, info.Size(), k); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) copyKind(damaged *os.File, size int64, k kind) error {
	var batch []payload
	commit := func(s *store) (err error) {
		for _, p := range batch {
			err = errors.Join(err, s.restore(k, p))
		}
		batch = nil
		return err
	}
	bytes := 0
	for p := range boltfile.Salvage(damaged, size) {
		if payload(p).is(k) {
			batch, bytes = append(batch, p), bytes+len(p)
		}
		if bytes >= salvageBytes {
			if err := f.update(commit); err != nil {
				return err
			}
			bytes = 0
		}
	}
	return f.update(commit)
}

// restore puts a record back, unless a later version of it is there.
func (s *store) restore(k kind, p payload) error {
	var label struct {
		Visit
		ID    string  `json:"id"`
		Which Picture `json:"which"`
	}
	if _, err := p.decode(k, &label); err != nil {
		return nil //nolint:nilerr // It is not one of ours.
	}
	key := slices.Concat(label.Key.bytes(), []byte(label.Which))
	if k == memberKind {
		key = []byte(label.ID)
	}
	present, _ := boltfile.Unseal(s.bucket(k).Get(key))
	var err error
	switch {
	case present != nil && !p.newerThan(present), k == lookKind && !s.has(visitKind, key), k == pictureKind && !s.has(lookKind, label.Key.bytes()):
		return nil
	case k == visitKind:
		err = errors.Join(s.putVisit(label.Visit), s.register(member{ID: label.Person}))
	case k == lookKind:
		var l look
		_, err = p.decode(k, &l)
		err = errors.Join(err, s.deletePictures(l.Key), s.register(member{ID: l.Resembles}))
		s.PictureBytes += l.Bytes
	}
	return errors.Join(err, s.bucket(k).Put(key, boltfile.Seal(p)))
}
