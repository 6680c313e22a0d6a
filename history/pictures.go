package history

import (
	"bytes"
	"errors"

	"edged/inference"
)

// leastCharge bounds the number of looks, which are scanned, however small their pictures are.
const leastCharge = 32 << 10

// look is a Look as it is stored.
type look struct {
	Look
	Key Key `json:"key"`
	// Bytes is what its pictures count against the limit.
	Bytes int64 `json:"bytes"`
	// The rest is a stranger's descriptor, which means nothing to another model.
	Model string           `json:"model,omitempty"`
	View  inference.View   `json:"view,omitempty"`
	Parts []inference.View `json:"parts,omitempty"`
	// vectors are the parts', as little-endian float32. They last only as long as the transaction.
	vectors []byte
}

// look returns nil for a visit without pictures.
func (s *store) look(key Key) (l *look, err error) {
	if s.has(lookKind, key.bytes()) {
		l = new(look)
		l.vectors, err = s.get(lookKind, key.bytes(), l)
	}
	return l, err
}

// looks returns those that match, newest first.
func (s *store) looks(match func(*look) bool) (found []*look, err error) {
	cursor := s.bucket(lookKind).Cursor()
	for key, record := cursor.Last(); key != nil; key, record = cursor.Prev() {
		l := new(look)
		if l.vectors, err = decodeRecord(record, lookKind, l); err != nil {
			return nil, err
		}
		if match(l) {
			found = append(found, l)
		}
	}
	return found, nil
}

func (s *store) putLook(l *look) error { return s.put(lookKind, l.Key.bytes(), l, l.vectors) }

// putPictures adds or replaces a visit's pictures.
func (s *store) putPictures(l look, pictures map[Picture][]byte) error {
	err := s.deletePictures(l.Key)
	for which, jpeg := range pictures {
		label := pictureLabel{l.Key, which}
		err = errors.Join(err, s.put(pictureKind, label.bytes(), label, jpeg))
		l.Bytes += int64(len(jpeg))
	}
	l.Bytes = max(l.Bytes+int64(len(l.vectors)), leastCharge)
	s.PictureBytes += l.Bytes
	return errors.Join(err, s.putLook(&l))
}

func (s *store) deletePictures(key Key) error {
	l, err := s.look(key)
	if l == nil || err != nil {
		return err
	}
	s.PictureBytes -= l.Bytes
	for _, which := range []Picture{Face, Scene} {
		err = errors.Join(err, s.bucket(pictureKind).Delete(pictureLabel{key, which}.bytes()))
	}
	return errors.Join(err, s.bucket(lookKind).Delete(key.bytes()))
}

func (s *store) picture(key Key, which Picture) ([]byte, error) {
	label := pictureLabel{key, which}
	if !s.has(pictureKind, label.bytes()) {
		return nil, ErrNotFound
	}
	jpeg, err := s.get(pictureKind, label.bytes(), &label)
	return bytes.Clone(jpeg), err
}

// Picture returns one of a visit's pictures, as a JPEG.
func (h *History) Picture(visit string, which Picture) (jpeg []byte, err error) {
	h.catchUp()
	err = h.read(func(s *store) error {
		v, err := s.find(visit)
		if _, picturesFrom := h.keptFrom(s); err == nil && v.Key >= picturesFrom {
			jpeg, err = s.picture(v.Key, which)
		}
		return err
	})
	if err == nil && jpeg == nil {
		err = ErrNotFound
	}
	return jpeg, err
}
