package history

import (
	"encoding/binary"
	"time"

	"edged/internal/event"
)

// Key orders visits: the millisecond at which one began, above a count that tells simultaneous ones apart.
type Key uint64

const (
	countBits = 20
	keyBytes  = 8
	lastKey   = Key(1<<64 - 1)
)

// KeyAt returns the least key of a visit that began at t or later.
func KeyAt(t time.Time) Key {
	return Key(min(max(t.UnixMilli(), 0), int64(lastKey>>countBits))) << countBits
}

// Time is when the visit began.
func (k Key) Time() time.Time { return time.UnixMilli(int64(k >> countBits)).UTC() }

func (k Key) bytes() []byte { return binary.BigEndian.AppendUint64(nil, uint64(k)) }

// keyEnding returns the key that a bucket's key ends with.
func keyEnding(b []byte) Key { return Key(binary.BigEndian.Uint64(b[len(b)-keyBytes:])) }

// Visit is what is stored of every visit.
type Visit struct {
	Key      Key            `json:"key"`
	ID       string         `json:"visit"`
	Millis   int64          `json:"ms"` // from the first sight to the last
	Camera   string         `json:"camera"`
	Zones    []string       `json:"zones,omitempty"`
	Decision event.Decision `json:"decision"`
	Person   string         `json:"person,omitempty"` // only when Known
	Reason   string         `json:"reason,omitempty"` // why Unclear
	Picture  bool           `json:"picture,omitempty"`
	// Corrected means that the decision is the owner's.
	Corrected bool `json:"corrected,omitempty"`
	// Stored says as what the owner put the face into the gallery.
	Stored string `json:"stored,omitempty"`
}

// Ended is when the face was last seen.
func (v Visit) Ended() time.Time { return v.Key.Time().Add(time.Duration(v.Millis) * time.Millisecond) }

// Look is what is known of a visit for as long as its pictures are kept.
type Look struct {
	// Resembles is the ID of the person whom a face without a name may show.
	Resembles string `json:"resembles,omitempty"`
	// Stranger is shared by the visits of one stranger. This was their Nth within a week.
	Stranger string `json:"stranger,omitempty"`
	Nth      int    `json:"nth,omitempty"`
	HasScene bool   `json:"scene,omitempty"`
}

// Entry is a visit as a query finds it.
type Entry struct {
	Visit
	// Open means that the visit has not ended.
	Open bool
	// Look is nil without pictures.
	Look *Look
}
