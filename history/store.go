package history

import (
	"errors"
	"slices"
	"strings"

	"go.etcd.io/bbolt"

	"edged/configs"
	"edged/internal/boltfile"
)

// store is the file within one transaction.
type store struct {
	tx *bbolt.Tx
	header
}

const headerKey = "header"

func kinds() []kind {
	return []kind{headerKind, memberKind, visitKind, lookKind, pictureKind, idKind, indexKind}
}

func initStore(tx *bbolt.Tx, h header) error {
	for _, k := range kinds() {
		if _, err := tx.CreateBucket([]byte{byte(k)}); err != nil {
			return err
		}
	}
	return (&store{tx, h}).putHeader()
}

func readStore(tx *bbolt.Tx) (*store, error) {
	s := &store{tx: tx}
	if s.bucket(headerKind) == nil {
		return nil, errMisplaced
	}
	if _, err := s.get(headerKind, []byte(headerKey), &s.header); err != nil {
		return nil, err
	}
	if err := s.checkFormat(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(kinds(), func(k kind) bool { return s.bucket(k) == nil }) {
		return nil, errMisplaced
	}
	return s, nil
}

func (s *store) bucket(k kind) *bbolt.Bucket {
	b := s.tx.Bucket([]byte{byte(k)})
	if b != nil && k != idKind {
		b.FillPercent = 0.9 // keys mostly come in order
	}
	return b
}

// get takes a missing record for damage.
func (s *store) get(k kind, key []byte, label any) ([]byte, error) {
	return decodeRecord(s.bucket(k).Get(key), k, label)
}

func (s *store) has(k kind, key []byte) bool { return s.bucket(k).Get(key) != nil }

func (s *store) put(k kind, key []byte, label any, body []byte) error {
	return s.bucket(k).Put(key, boltfile.Seal(newPayload(k, label, body)))
}

func (s *store) putHeader() error { return s.put(headerKind, []byte(headerKey), s.header, nil) }

func (s *store) keep(settings configs.History) {
	s.Keep, s.KeepPictures = settings.Keep, settings.KeepPictures
}

// indexKeys lead to a visit from everyone's visits and from its person's. Each is the person's ID or nothing,
// the visit's decision, camera and zones, and its key. So any query is a merge of a few runs, and scans nothing.
func indexKeys(v Visit) [][]byte {
	place := strings.Join(slices.Concat([]string{string(v.Decision), v.Camera}, slices.Sorted(slices.Values(v.Zones))), fieldEnd)
	everyone := append([]byte(partEnd+place+partEnd), v.Key.bytes()...)
	if v.Person == "" {
		return [][]byte{everyone}
	}
	return [][]byte{everyone, append([]byte(v.Person), everyone...)}
}

// No name holds a control character.
const partEnd, fieldEnd = "\x00", "\x1f"

func (s *store) visit(key Key) (v Visit, err error) {
	_, err = s.get(visitKind, key.bytes(), &v)
	return v, err
}

func (s *store) find(id string) (Visit, error) {
	key := s.bucket(idKind).Get([]byte(id))
	if len(key) != keyBytes {
		return Visit{}, ErrNotFound
	}
	v, err := s.visit(keyEnding(key))
	if err == nil && v.ID != id {
		err = errMisplaced
	}
	return v, err
}

// putVisit adds or replaces a visit.
func (s *store) putVisit(v Visit) error {
	if s.has(visitKind, v.Key.bytes()) {
		if err := s.unlist(v.Key); err != nil {
			return err
		}
	}
	return errors.Join(s.put(visitKind, v.Key.bytes(), v, nil), s.list(v))
}

func (s *store) list(v Visit) error {
	s.Visits++
	err := s.bucket(idKind).Put([]byte(v.ID), v.Key.bytes())
	for _, key := range indexKeys(v) {
		err = errors.Join(err, s.bucket(indexKind).Put(key, nil))
	}
	return err
}

func (s *store) unlist(key Key) error {
	v, err := s.visit(key)
	if err != nil {
		return err
	}
	s.Visits--
	err = s.bucket(idKind).Delete([]byte(v.ID))
	for _, key := range indexKeys(v) {
		err = errors.Join(err, s.bucket(indexKind).Delete(key))
	}
	return err
}

func (s *store) deleteVisit(key Key) error {
	return errors.Join(s.unlist(key), s.deletePictures(key), s.bucket(visitKind).Delete(key.bytes()))
}

// oldest returns the first keys of the visits or the looks, for as long as more accepts them.
func (s *store) oldest(k kind, more func(key Key, taken int) bool) (keys []Key) {
	cursor := s.bucket(k).Cursor()
	for key, _ := cursor.First(); key != nil && more(keyEnding(key), len(keys)); key, _ = cursor.Next() {
		keys = append(keys, keyEnding(key))
	}
	return keys
}
