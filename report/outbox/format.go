package outbox

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.etcd.io/bbolt"

	"edged/internal/boltfile"
)

// The file has three buckets. Values in the first two are JSON in a checksummed record.
//
//	meta    "version" → formatVersion; "notes" → notes
//	events  a rising 8-byte key → the event, without its name
//	topics  ledger, NUL, topic → the key's checksum
const (
	formatVersion = 1

	metaBucket   = "meta"
	eventsBucket = "events"
	topicsBucket = "topics"
	versionKey   = "version"
	notesKey     = "notes"
)

// contents is all that a file holds.
type contents struct {
	entries     []*Entry
	damagedKeys []uint64
	notes       notes
	lines       []ledgerLine
}

// changes is one transaction.
type changes struct {
	added   []*Entry
	removed []uint64
	notes   notes
	lines   map[ledgerLine]bool // entered or struck
	erasing bool
}

func initialise(tx *bbolt.Tx) error {
	for _, name := range []string{metaBucket, eventsBucket, topicsBucket} {
		if _, err := tx.CreateBucket([]byte(name)); err != nil {
			return err
		}
	}
	meta := tx.Bucket([]byte(metaBucket))
	if err := put(meta, []byte(versionKey), formatVersion); err != nil {
		return err
	}
	return put(meta, []byte(notesKey), notes{})
}

func read(file *boltfile.File) (c contents, err error) {
	err = file.View(func(tx *bbolt.Tx) error {
		meta := tx.Bucket([]byte(metaBucket))
		var version int
		if meta == nil || decode(meta.Get([]byte(versionKey)), &version) != nil {
			return boltfile.ErrDamaged
		}
		if version != formatVersion {
			return fmt.Errorf("the outbox has format %d, from a newer edged; upgrade, or delete outbox.db", version)
		}
		events, topics := tx.Bucket([]byte(eventsBucket)), tx.Bucket([]byte(topicsBucket))
		if events == nil || topics == nil {
			return boltfile.ErrDamaged
		}
		// Damaged notes are not worth the events; they begin again from nothing.
		_ = decode(meta.Get([]byte(notesKey)), &c.notes)

		cursor := events.Cursor()
		for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
			entry := &Entry{key: binary.BigEndian.Uint64(key)}
			if decode(value, &entry.Event) == nil {
				c.entries = append(c.entries, entry)
			} else {
				c.damagedKeys = append(c.damagedKeys, entry.key)
			}
		}
		return topics.ForEach(func(key, value []byte) error {
			// A flipped bit must not make us clear someone else's topic.
			if bytes.Equal(value, keySum(key)) {
				ledger, topic, _ := strings.Cut(string(key), "\x00")
				c.lines = append(c.lines, ledgerLine{ledger, topic})
			}
			return nil
		})
	})
	return c, err
}

// write commits changes and returns the key of each added entry.
func write(file *boltfile.File, c changes) (keys []uint64, err error) {
	commit := file.Update
	if c.erasing {
		commit = file.Erase
	}
	err = commit(func(tx *bbolt.Tx) error {
		events := tx.Bucket([]byte(eventsBucket))
		events.FillPercent = 1 // keys only ever rise
		for _, key := range c.removed {
			if err := events.Delete(binary.BigEndian.AppendUint64(nil, key)); err != nil {
				return err
			}
		}
		for _, entry := range c.added {
			key, err := events.NextSequence()
			if err != nil {
				return err
			}
			nameless := entry.Event
			nameless.Name = ""
			if err := put(events, binary.BigEndian.AppendUint64(nil, key), nameless); err != nil {
				return err
			}
			keys = append(keys, key)
		}
		if err := writeLines(tx.Bucket([]byte(topicsBucket)), c.lines); err != nil {
			return err
		}
		return put(tx.Bucket([]byte(metaBucket)), []byte(notesKey), c.notes)
	})
	return keys, err
}

func writeLines(topics *bbolt.Bucket, lines map[ledgerLine]bool) error {
	entered := map[string]bool{}
	for line, in := range lines {
		entered[line.ledger+"\x00"+line.topic] = in
	}
	// bbolt takes quadratic time over many keys out of order in one transaction.
	for _, key := range slices.Sorted(maps.Keys(entered)) {
		var err error
		if entered[key] {
			err = topics.Put([]byte(key), keySum([]byte(key)))
		} else {
			err = topics.Delete([]byte(key))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func keySum(key []byte) []byte { return binary.BigEndian.AppendUint32(nil, boltfile.Checksum(key)) }

func put(bucket *bbolt.Bucket, key []byte, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return bucket.Put(key, boltfile.Seal(text))
}

func decode(record []byte, value any) error {
	text, err := boltfile.Unseal(record)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}
