// Package people holds the built-in people, for the demo, the tests and the exam of a new pack.
//
// They are nobody real. The tool in demo/blend made each picture by averaging four sitters of the
// Face Research Lab London Set (DeBruine and Jones, 2017, doi:10.6084/m9.figshare.5047666,
// CC BY 4.0). No sitter is in two people.
package people

import (
	"bytes"
	"embed"
	"image/jpeg"

	"edged/internal/picture"
)

//go:embed photos
var photos embed.FS

// Person is a built-in person's name.
type Person string

// The built-in people.
const (
	Ada  Person = "Ada"
	Ben  Person = "Ben"
	Cleo Person = "Cleo"
	Dan  Person = "Dan"
	Esha Person = "Esha"
	Finn Person = "Finn"
)

// All returns everybody.
func All() []Person { return []Person{Ada, Ben, Cleo, Dan, Esha, Finn} }

// Shot is a pose and expression. Left and right are the picture's.
type Shot string

// Everybody has these shots. Front is the one to enrol.
const (
	Front   Shot = "front"
	Smiling Shot = "smiling"
	Left    Shot = "left"    // turned by about 45°
	Right   Shot = "right"   // turned by about 45°
	Profile Shot = "profile" // turned left by about 90°
)

// Shots returns every shot, Front first.
func Shots() []Shot { return []Shot{Front, Smiling, Left, Right, Profile} }

// Side is the width and height of every picture. The face is about 150 pixels across.
const Side = 400

// Name returns the name as a plain string.
func (p Person) Name() string { return string(p) }

// JPEG returns a shot as a file. It panics for a person or shot that this package does not name.
func (p Person) JPEG(v Shot) []byte {
	return must(photos.ReadFile("photos/" + string(p) + "-" + string(v) + ".jpg"))
}

// Picture returns a shot, which the caller may change.
func (p Person) Picture(v Shot) *picture.Picture {
	return picture.FromImage(must(jpeg.Decode(bytes.NewReader(p.JPEG(v)))))
}

// must is for the embedded files, which a test proves complete.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
