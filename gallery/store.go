package gallery

import (
	"bytes"
	"fmt"
	"slices"

	"go.etcd.io/bbolt"

	"edged/inference"
	"edged/internal/boltfile"
)

// The buckets. People are keyed by their ID, tombstones by its mark, crops by the face's. The bucket of
// templates holds one bucket for each model ID, keyed by face.
const (
	metaBucket      = "meta"
	peopleBucket    = "people"
	cropsBucket     = "crops"
	templatesBucket = "templates"
	headerKey       = "header"
)

const (
	// keptModels is how many models keep their templates: the one in use, the
	// one before it, for a quick rollback, and a candidate.
	keptModels = 3
	// templatesPerRead bounds how much of the file is mapped in while loading.
	templatesPerRead = 128
)

// templates are keyed by face ID. An empty one records that the model sees no face in the crop.
type templates map[string]inference.Template

// store is the database. Reads may run at any time; commits come one at a time.
type store struct {
	file *boltfile.File // nil when there is no file and none can be made
	// unwritable, unless nil, is why commits fail.
	unwritable error
}

// change is what one commit does.
type change struct {
	people []Person // to add or replace
	remove []string // IDs of people whom the owner erases
	// records are written, or dropped where nil. Saving adds those that the two lists above come to.
	records ledger
	// replaced is the ledger before the change.
	replaced ledger
	crops    []storedCrop
	// templates were made by model. The templates of inUse are never dropped to make room.
	templates    templates
	model, inUse string
	// forget is a model whose templates are dropped.
	forget string
	// keepOnly, unless nil, deletes the crops and templates of every face
	// outside it, and erases from the disk all that was ever deleted.
	keepOnly *roster
	// standing, unless nil, replaces that in the header.
	standing *standing
}

// standing is what the header says of the gallery as a whole.
type standing struct {
	damage *Damage
	shared bool
}

type storedCrop struct {
	face ownedFace
	jpeg []byte
}

func initStore(tx *bbolt.Tx) error {
	for _, name := range []string{metaBucket, peopleBucket, cropsBucket, templatesBucket} {
		if _, err := tx.CreateBucket([]byte(name)); err != nil {
			return err
		}
	}
	return putRecord(tx.Bucket([]byte(metaBucket)), headerKey, headerKind, header{Format: storeFormat}, nil)
}

func (s *store) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

func putRecord(b *bbolt.Bucket, key string, kind recordKind, label any, body []byte) error {
	record, err := encodeRecord(kind, label, body)
	if err != nil {
		return err
	}
	return b.Put([]byte(key), record)
}

// readHeader also makes sure of the buckets, so that its callers need not.
func readHeader(tx *bbolt.Tx) (h header, err error) {
	meta := tx.Bucket([]byte(metaBucket))
	if meta == nil {
		return h, errMisplaced
	}
	if _, err := decodeRecord(meta.Get([]byte(headerKey)), headerKind, &h); err != nil {
		return h, err
	}
	if err := h.checkFormat(); err != nil {
		return h, err
	}
	return h, checkBuckets(tx)
}

func checkBuckets(tx *bbolt.Tx) error {
	for _, name := range []string{peopleBucket, cropsBucket, templatesBucket} {
		if tx.Bucket([]byte(name)) == nil {
			return errMisplaced
		}
	}
	return nil
}

// view is a transaction in which the buckets are there.
func (s *store) view(fn func(*bbolt.Tx) error) error {
	return s.file.View(func(tx *bbolt.Tx) error {
		if err := checkBuckets(tx); err != nil {
			return err
		}
		return fn(tx)
	})
}

// people reads and verifies everyone's record.
func (s *store) people() (*roster, standing, error) {
	records := ledger{}
	if s.file == nil {
		return newRoster(), standing{}, nil
	}
	var h header
	err := s.file.View(func(tx *bbolt.Tx) (err error) {
		if h, err = readHeader(tx); err != nil {
			return err
		}
		var digest uint64
		err = tx.Bucket([]byte(peopleBucket)).ForEach(func(id, record []byte) error {
			var p personLabel
			if _, err := decodeRecord(record, personKind, &p); err != nil {
				return err
			}
			if p.storeKey() != string(id) {
				return errMisplaced
			}
			records.add(p.Record)
			digest += p.digest()
			return nil
		})
		if err == nil && digest != h.Digest {
			return fmt.Errorf("%w: the list of people is not whole", boltfile.ErrDamaged)
		}
		return err
	})
	return rosterOf(records), standing{h.Damage, h.Shared}, err
}

func (s *store) crop(faceID string) (jpeg []byte, err error) {
	err = s.view(func(tx *bbolt.Tx) error {
		var label ownedFace
		body, err := decodeRecord(tx.Bucket([]byte(cropsBucket)).Get([]byte(faceID)), cropKind, &label)
		if err == nil && label.ID != faceID {
			return errMisplaced
		}
		jpeg = bytes.Clone(body)
		return err
	})
	return jpeg, err
}

// templates returns those that the model has made of the faces.
func (s *store) templates(model string, faces []ownedFace) (templates, error) {
	found := make(templates, len(faces))
	if s.file == nil {
		return found, nil
	}
	for part := range slices.Chunk(faces, templatesPerRead) {
		err := s.view(func(tx *bbolt.Tx) error {
			b := tx.Bucket([]byte(templatesBucket)).Bucket([]byte(model))
			if b == nil {
				return nil
			}
			for _, f := range part {
				record := b.Get([]byte(f.ID))
				if record == nil {
					continue
				}
				var label templateLabel
				body, err := decodeRecord(record, templateKind, &label)
				if err != nil {
					return err
				}
				if label != (templateLabel{Model: model, Face: f.ID}) {
					return errMisplaced
				}
				found[f.ID] = decodeTemplate(body)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// commit makes a change in one transaction.
func (s *store) commit(c change) error {
	if s.unwritable != nil {
		return s.unwritable
	}
	if c.keepOnly != nil {
		return s.file.Erase(c.apply)
	}
	return s.file.Update(c.apply)
}

func (c change) apply(tx *bbolt.Tx) error {
	h, err := readHeader(tx)
	if err != nil {
		return err
	}
	h.Format, h.Revision = storeFormat, h.Revision+1
	if c.standing != nil {
		h.Damage, h.Shared = c.standing.damage, c.standing.shared
	}
	for _, step := range []func(*bbolt.Tx, *header) error{c.writePeople, c.writeCrops, c.writeTemplates, c.dropModels, c.sweep} {
		if err := step(tx, &h); err != nil {
			return err
		}
	}
	return putRecord(tx.Bucket([]byte(metaBucket)), headerKey, headerKind, h, nil)
}

func (c change) writePeople(tx *bbolt.Tx, h *header) error {
	b := tx.Bucket([]byte(peopleBucket))
	remove := func(id string) error {
		record := b.Get([]byte(id))
		if record == nil {
			return nil
		}
		var old personLabel
		if _, err := decodeRecord(record, personKind, &old); err != nil {
			return err
		}
		h.Digest -= old.digest()
		return b.Delete([]byte(id))
	}
	for mark, r := range c.records {
		if old := c.replaced[mark]; old != nil {
			if err := remove(old.storeKey()); err != nil {
				return err
			}
		}
		if r == nil {
			continue
		}
		label := personLabel{Record: *r, Revision: h.Revision}
		h.Digest += label.digest()
		if err := putRecord(b, r.storeKey(), personKind, label, nil); err != nil {
			return err
		}
	}
	return nil
}

func (c change) writeCrops(tx *bbolt.Tx, _ *header) error {
	for _, crop := range c.crops {
		if err := putRecord(tx.Bucket([]byte(cropsBucket)), crop.face.ID, cropKind, crop.face, crop.jpeg); err != nil {
			return err
		}
	}
	return nil
}

func (c change) writeTemplates(tx *bbolt.Tx, h *header) error {
	if len(c.templates) == 0 {
		return nil
	}
	b, err := tx.Bucket([]byte(templatesBucket)).CreateBucketIfNotExists([]byte(c.model))
	if err != nil {
		return err
	}
	h.Models = append([]string{c.model}, slices.DeleteFunc(h.Models, func(id string) bool { return id == c.model })...)
	for id, t := range c.templates {
		if err := putRecord(b, id, templateKind, templateLabel{Model: c.model, Face: id}, encodeTemplate(t)); err != nil {
			return err
		}
	}
	return nil
}

// dropModels deletes the templates that no model will ask for again.
func (c change) dropModels(tx *bbolt.Tx, h *header) error {
	for i, id := range slices.Backward(h.Models) {
		if id != c.inUse && (id == c.forget || len(h.Models) > keptModels) {
			h.Models = slices.Delete(h.Models, i, i+1)
		}
	}
	all := tx.Bucket([]byte(templatesBucket))
	for _, id := range boltfile.Keys(all) {
		if !slices.Contains(h.Models, id) {
			if err := all.DeleteBucket([]byte(id)); err != nil {
				return err
			}
		}
	}
	return nil
}

// sweep deletes by what is kept rather than by what was removed. That also
// takes what an interrupted import left behind.
func (c change) sweep(tx *bbolt.Tx, _ *header) error {
	if c.keepOnly == nil {
		return nil
	}
	kept := make(map[string]bool, c.keepOnly.faces)
	for _, f := range c.keepOnly.owned() {
		kept[f.ID] = true
	}
	buckets := []*bbolt.Bucket{tx.Bucket([]byte(cropsBucket))}
	all := tx.Bucket([]byte(templatesBucket))
	for _, model := range boltfile.Keys(all) {
		buckets = append(buckets, all.Bucket([]byte(model)))
	}
	for _, b := range buckets {
		for _, id := range boltfile.Keys(b) {
			if !kept[id] {
				if err := b.Delete([]byte(id)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
