package gallery

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"

	"edged/inference"
	"edged/internal/boltfile"
)

// storeFormat is the version of the database's layout. Format 1 is format 2 without traits, merges, edits and
// tombstones, so it is read as it is, and becomes format 2 with its next commit.
const storeFormat = 2

// Every stored value is a boltfile record whose payload is a kind, a label in
// JSON, a newline and a body. The label says all that recovery needs to put
// the record back in its place.
type recordKind byte

const (
	headerKind   recordKind = 'H' // header
	personKind   recordKind = 'P' // personLabel
	cropKind     recordKind = 'C' // ownedFace; the body is a JPEG
	templateKind recordKind = 'T' // templateLabel; the body is little-endian float32
)

// header describes the whole file. Every format keeps this record and its Format field.
type header struct {
	Format int `json:"format"`
	// Revision counts commits.
	Revision uint64 `json:"revision"`
	// Digest is the sum of the people's digests. It shows whether any record is lost or stale.
	Digest uint64 `json:"digest"`
	// Models are the IDs that have templates, most recently used first.
	Models []string `json:"models,omitempty"`
	Damage *Damage  `json:"damage,omitempty"`
	// Shared means that the daemon last ran as part of a fleet.
	Shared bool `json:"shared,omitempty"`
}

func (h header) checkFormat() error {
	if h.Format > storeFormat {
		return fmt.Errorf("the gallery has format %d and this edged reads format %d; install a newer edged", h.Format, storeFormat)
	}
	return nil
}

type personLabel struct {
	Record
	// Revision is the header's when the record was written.
	Revision uint64 `json:"revision"`
}

func (p personLabel) digest() uint64 {
	sum := fnv.New64a()
	_, _ = fmt.Fprint(sum, p.Revision, p.storeKey())
	return sum.Sum64()
}

type templateLabel struct {
	Model string `json:"model"`
	Face  string `json:"face"`
}

func encodeRecord(kind recordKind, label any, body []byte) ([]byte, error) {
	text, err := json.Marshal(label)
	if err != nil {
		return nil, err
	}
	return boltfile.Seal(slices.Concat([]byte{byte(kind)}, text, []byte{'\n'}, body)), nil
}

// decodeRecord fills label and returns the body, which shares the record's memory.
func decodeRecord(record []byte, kind recordKind, label any) ([]byte, error) {
	payload, err := boltfile.Unseal(record)
	if err != nil {
		return nil, err
	}
	return decodePayload(payload, kind, label)
}

func decodePayload(payload []byte, kind recordKind, label any) ([]byte, error) {
	text, body, found := bytes.Cut(payload[1:], []byte{'\n'})
	if recordKind(payload[0]) != kind || !found || json.Unmarshal(text, label) != nil {
		return nil, errMisplaced
	}
	return body, nil
}

var errMisplaced = fmt.Errorf("%w: a record is not where it belongs", boltfile.ErrDamaged)

func encodeTemplate(t inference.Template) []byte {
	body, _ := binary.Append(nil, binary.LittleEndian, []float32(t)) // Floats always encode.
	return body
}

func decodeTemplate(body []byte) inference.Template {
	t := make([]float32, len(body)/4)
	_, _ = binary.Decode(body, binary.LittleEndian, t) // The length fits.
	return t
}
