package gallery

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Limits of a gallery. At MaxFaces the index needs more memory than a small Pi has.
const (
	MaxPeople = 20000
	// MaxFaces counts everyone's photos and counter-examples.
	MaxFaces = 30000
	// MaxFacesPerPerson bounds a person's photos, and separately their counter-examples.
	MaxFacesPerPerson = 50
)

// idBytes makes IDs of 16 hex digits, which are safe in topics, URLs and file names.
const idBytes = 8

// Person is someone enrolled. The slices are shared: do not change them.
type Person struct {
	// ID is random, and stays the same through renames, exports and imports.
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	Added time.Time `json:"added"`
	Faces []Face    `json:"faces"`
	// CounterExamples are faces that were taken for this person and are someone else's.
	CounterExamples []Face `json:"counter_examples,omitempty"`
	Traits
	// Contested is the name that was given, while someone else has it too and Name stands in for it.
	// That happens when two devices of a fleet give one name to different faces.
	Contested string `json:"-"`
}

// Face stands for one stored crop.
type Face struct {
	ID    string    `json:"id"`
	Added time.Time `json:"added"`
	// Origin is the ID under which the face was enrolled, if that was merged into this person.
	Origin string `json:"origin,omitempty"`
}

// ownedFace is a face together with its place in the gallery.
type ownedFace struct {
	Face
	Person  string `json:"person"`
	Counter bool   `json:"counter,omitempty"`
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

func newPerson(name string) Person {
	var id [idBytes]byte
	_, _ = rand.Read(id[:]) // It never fails.
	return Person{ID: hex.EncodeToString(id[:]), Name: name, Added: now()}
}

// newFace derives the ID from the content, so that enrolling a photo again, or
// importing a file again, changes nothing, and a template cannot outlive its crop.
func newFace(person string, counter bool, jpeg []byte, added time.Time) ownedFace {
	sum := sha256.Sum256(append(fmt.Appendf(nil, "%s %t ", person, counter), jpeg...))
	return ownedFace{Face: Face{ID: hex.EncodeToString(sum[:idBytes]), Added: added}, Person: person, Counter: counter}
}

// matches reports whether a crop is the one that the face's ID was made from.
func (f ownedFace) matches(jpeg []byte) bool {
	return newFace(cmp.Or(f.Origin, f.Person), f.Counter, jpeg, f.Added).ID == f.ID
}

func isID(s string) bool {
	return len(s) == 2*idBytes && strings.Trim(s, "0123456789abcdef") == ""
}

// owned lists the counter-examples first, so that a half-built index never has
// a person without them.
func (p Person) owned() []ownedFace {
	all := make([]ownedFace, 0, len(p.CounterExamples)+len(p.Faces))
	for _, f := range p.CounterExamples {
		all = append(all, ownedFace{Face: f, Person: p.ID, Counter: true})
	}
	for _, f := range p.Faces {
		all = append(all, ownedFace{Face: f, Person: p.ID})
	}
	return all
}

func (p Person) faceCount() int { return len(p.Faces) + len(p.CounterExamples) }

func (p Person) face(id string) (Face, bool) {
	for _, list := range [][]Face{p.Faces, p.CounterExamples} {
		if i := slices.IndexFunc(list, func(f Face) bool { return f.ID == id }); i >= 0 {
			return list[i], true
		}
	}
	return Face{}, false
}

func (p Person) has(faceID string) bool {
	_, found := p.face(faceID)
	return found
}

// with returns a copy of p that also has the face.
func (p Person) with(f ownedFace) Person {
	if f.Counter {
		p.CounterExamples = append(slices.Clip(p.CounterExamples), f.Face)
	} else {
		p.Faces = append(slices.Clip(p.Faces), f.Face)
	}
	return p
}

// without returns a copy of p that lacks the face.
func (p Person) without(faceID string) Person {
	match := func(f Face) bool { return f.ID == faceID }
	p.Faces = slices.DeleteFunc(slices.Clone(p.Faces), match)
	p.CounterExamples = slices.DeleteFunc(slices.Clone(p.CounterExamples), match)
	return p
}
