// Package gallery keeps the enrolled people and finds the nearest one to a face.
//
// A [Person] has one or more faces, and may have counter-examples. For each,
// the gallery stores a crop of the photo, which is the lasting record, and a
// template, which is valid for one model only and is computed again from the
// crop whenever it is missing.
//
// People are stored as records, which count their edits and leave tombstones, so
// that the galleries of several devices can be joined: see [Record].
//
// A [Gallery] makes each change durable first and then publishes a new
// immutable [Index]. Recognition reads the index without a lock and never
// touches the disk, so it goes on when the disk is full or read-only.
//
// docs/formats.md describes the stored formats.
package gallery
