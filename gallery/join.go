package gallery

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// Join returns the record that has all that two versions of one record know; either may be nil. The order of
// joining never matters, nor does repeating it, so devices that have heard the same versions agree.
//
// An erasure beats everything. Each field goes to the version that has edited it more often; a tie goes to
// the later end date, to being heard, and otherwise to the alphabet. Photos add up, less those that were removed.
func Join(a, b *Record) *Record {
	switch {
	case a == nil || b == nil:
		return cmp.Or(a, b)
	case !a.lives() || !b.lives():
		stone := a.tombstone(false)
		stone.bury(b)
		return &stone
	}
	joined := *a
	joined.Added = earlier(a.Added, b.Added)
	beats := func(edits *int, theirs, tie int) bool {
		wins := cmp.Or(cmp.Compare(theirs, *edits), tie) > 0
		*edits = max(*edits, theirs)
		return wins
	}
	if beats(&joined.Edits.Name, b.Edits.Name, strings.Compare(b.Name, a.Name)) {
		joined.Name = b.Name
	}
	if beats(&joined.Edits.Groups, b.Edits.Groups, slices.Compare(b.Groups, a.Groups)) {
		joined.Groups = b.Groups
	}
	if beats(&joined.Edits.Until, b.Edits.Until, cmp.Compare(b.end(), a.end())) {
		joined.Until = b.Until
	}
	if joined.Muted = a.Muted && b.Muted; a.Edits.Muted != b.Edits.Muted {
		if joined.Muted = a.Muted; beats(&joined.Edits.Muted, b.Edits.Muted, 0) {
			joined.Muted = b.Muted
		}
	}
	if beats(&joined.Edits.Into, b.Edits.Into, strings.Compare(b.Into, a.Into)) {
		joined.Into = b.Into
	}
	joined.joinFaces(a, b)
	return &joined
}

// end orders end dates, with none as the latest.
func (t Traits) end() int64 {
	if t.Until.IsZero() {
		return math.MaxInt64
	}
	return t.Until.Unix()
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func (r *Record) joinFaces(a, b *Record) {
	r.Faces, r.CounterExamples, r.Turns = nil, nil, maps.Clone(a.Turns)
	for id, turns := range b.Turns {
		if r.Turns == nil {
			r.Turns = map[string]int{}
		}
		r.Turns[id] = max(r.Turns[id], turns)
	}
	for _, side := range [][2]*Record{{a, b}, {b, a}} {
		for _, f := range side[0].owned() {
			if side[0].Turns[f.ID] != r.Turns[f.ID] || r.has(f.ID) {
				continue
			}
			if same, found := side[1].face(f.ID); found && side[1].Turns[f.ID] == r.Turns[f.ID] {
				f.Added = earlier(f.Added, same.Added)
			}
			r.Person = r.with(f)
		}
	}
}

// FaceIDs lists the record's photos and counter-examples. A nil record has none.
func (r *Record) FaceIDs() (ids []string) {
	if r != nil {
		for _, f := range r.owned() {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

// Travels reports whether there is a record, and other devices are to have it.
func (r *Record) Travels() bool { return r != nil && !r.Local }

// Sum is equal for versions that say the same. It is 0 for a nil record.
func (r *Record) Sum() uint64 {
	if r == nil {
		return 0
	}
	faces := map[string]string{} // fmt sorts a map
	for _, f := range r.owned() {
		faces[f.ID] = fmt.Sprint(f.Counter, f.Added.Unix())
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %d %q %d %t %s %v %v %v %s %t",
		r.ID, r.Name, r.Added.Unix(), r.Groups, r.end(), r.Muted, r.Into, r.Edits, faces, r.Turns, r.Erased, r.Local))
	return binary.BigEndian.Uint64(sum[:])
}

var errBadRecord = errors.New("the record is not one that a gallery writes")

// Check refuses a record from elsewhere that this gallery could not have written.
func (r *Record) Check() error {
	for id, turns := range r.Turns {
		if !isID(id) || turns < 1 {
			return errBadRecord
		}
	}
	if !r.lives() {
		if plain := r.tombstone(false); !isID(r.Erased) || plain.Sum() != r.Sum() {
			return errBadRecord
		}
		return nil
	}
	seen := map[string]bool{}
	for _, f := range r.owned() {
		if !isID(f.ID) || f.Origin != "" || r.Removed(f.ID) || seen[f.ID] {
			return errBadRecord
		}
		seen[f.ID] = true
	}
	name, err := CleanName(r.Name)
	traits, traitsErr := r.clean()
	if err != nil || traitsErr != nil || name != r.Name || !traits.equal(r.Traits) || !isID(r.ID) || r.Local || r.Into != "" && !isID(r.Into) {
		return errBadRecord
	}
	return nil
}
