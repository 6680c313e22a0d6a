package history

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"edged/internal/boltfile"
)

// format is the version of the file's layout.
const format = 1

// A kind of record has a bucket of its own, named by this letter.
type kind byte

const (
	headerKind  kind = 'H' // header
	memberKind  kind = 'M' // member, by ID
	visitKind   kind = 'V' // Visit, by key
	lookKind    kind = 'L' // look, by key; the body is a stranger's descriptor
	pictureKind kind = 'P' // pictureLabel, by key and Picture; the body is a JPEG
	// These two hold no records, and are made anew from the visits after damage.
	idKind    kind = 'i' // a visit's ID leads to its key
	indexKind kind = 'x' // see indexKeys
)

// header describes the whole file. Every format keeps this record and its Format field.
type header struct {
	Format       int           `json:"format"`
	Keep         time.Duration `json:"keep"`
	KeepPictures time.Duration `json:"keep_pictures"`
	Visits       int64         `json:"visits"`
	PictureBytes int64         `json:"picture_bytes"`
}

func (h header) checkFormat() error {
	if h.Format > format {
		return fmt.Errorf("the history has format %d and this edged reads format %d; install a newer edged", h.Format, format)
	}
	return nil
}

// Picture names one of a visit's pictures.
type Picture string

// The pictures.
const (
	Face  Picture = "face"
	Scene Picture = "scene"
)

type pictureLabel struct {
	Key   Key     `json:"key"`
	Which Picture `json:"which"`
}

func (l pictureLabel) bytes() []byte { return append(l.Key.bytes(), l.Which...) }

// A payload is its kind, when it was written, a label in JSON, a newline and a body. Recovery needs the time to tell
// a record from the ones that it replaced.
type payload []byte

const labelStart = 1 + 8

var errMisplaced = fmt.Errorf("%w: a record is not where it belongs", boltfile.ErrDamaged)

func newPayload(k kind, label any, body []byte) payload {
	text, _ := json.Marshal(label) // Labels are plain data.
	return slices.Concat(binary.BigEndian.AppendUint64([]byte{byte(k)}, uint64(time.Now().UnixNano())), text, []byte{'\n'}, body)
}

func (p payload) is(k kind) bool { return len(p) > labelStart && kind(p[0]) == k }

func (p payload) newerThan(o payload) bool {
	return bytes.Compare(p[1:labelStart], o[1:labelStart]) > 0
}

// decode fills label and returns the body, which shares the payload's memory.
func (p payload) decode(k kind, label any) ([]byte, error) {
	if !p.is(k) {
		return nil, errMisplaced
	}
	text, body, _ := bytes.Cut(p[labelStart:], []byte{'\n'})
	if json.Unmarshal(text, label) != nil {
		return nil, errMisplaced
	}
	return body, nil
}

func decodeRecord(record []byte, k kind, label any) ([]byte, error) {
	p, err := boltfile.Unseal(record)
	if err != nil {
		return nil, err
	}
	return payload(p).decode(k, label)
}
