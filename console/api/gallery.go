package api

import (
	"context"
	"image"
	"io"
	"time"
)

// Gallery is the enrolled people and the search among them. A parameter called who is a person's
// ID or name.
type Gallery interface {
	// People lists everyone, sorted by name.
	People(ctx context.Context) ([]Person, error)
	// Person finds one person.
	Person(ctx context.Context, who string) (Person, error)
	// Enroll adds a photo to the person of that name, who is created if need be.
	Enroll(ctx context.Context, name string, photo io.Reader, o EnrollOptions) (Person, error)
	// AddCounterExample records that a face is not this person. It takes small and turned faces
	// too. For face, see [EnrollOptions].
	AddCounterExample(ctx context.Context, who string, photo io.Reader, face int) (Person, error)
	Rename(ctx context.Context, who, name string) (Person, error)
	// Amend changes a person's name, groups, end date or muting, all at once.
	Amend(ctx context.Context, who string, a Amendment) (Person, error)
	// Merge makes two entries one person, who keeps the second's ID and name.
	Merge(ctx context.Context, who, into string) (Person, error)
	// Remove erases a person with all their photos.
	Remove(ctx context.Context, who string) error
	// Photo returns the stored crop of a photo or counter-example, as an image file.
	Photo(ctx context.Context, who, photoID string) ([]byte, error)
	// RemovePhoto erases one photo or counter-example.
	RemovePhoto(ctx context.Context, who, photoID string) error
	// Export writes a backup of everyone.
	Export(ctx context.Context, w io.Writer) error
	// CopyGallery streams what another process needs to search the gallery with the model of this ID.
	CopyGallery(ctx context.Context, model string, w io.Writer) error
	// Import adds a backup's people. Cancelling it before they are stored changes nothing.
	Import(ctx context.Context, backup io.Reader, o ImportOptions) (Imported, error)
	// DismissDamage accepts the gallery as it was recovered, so that strangers are reported again.
	DismissDamage(ctx context.Context) error
	// Identify lists a photo's faces from left to right, with boxes in the upright photo's own pixels.
	Identify(ctx context.Context, photo io.Reader) ([]Face, error)
}

// EnrollOptions settle what an enrolment would otherwise refuse.
type EnrollOptions struct {
	// Face picks the Nth face from the left, from 1, not counting those in the background. With 0
	// and no At, the photo must show only one.
	Face int
	// At instead picks the face at a point, in the upright photo's own pixels.
	At *image.Point
	// Force enrols a poor photo, or a face that resembles someone else or does not resemble this person.
	Force bool
}

// ImportOptions say how to import.
type ImportOptions struct {
	// Replace makes the gallery match the backup, and so may lose people, photos and names.
	Replace bool
	// BringBack also takes those who were erased from a fleet's gallery.
	BringBack bool
	// DryRun only says what would happen.
	DryRun bool
	// Plan, if set, is that of a dry run. The import is refused if it would now lose anything else.
	// In a fleet, an import that loses something needs a plan, or "any".
	Plan string
	// Background returns once the people are stored, without waiting until they are fitted to the model.
	Background bool
}

// Person is someone enrolled.
type Person struct {
	ID              string   `json:"id"`
	Name            string   `json:"name"`
	Photos          []Photo  `json:"photos"`
	CounterExamples []Photo  `json:"counter_examples,omitempty"`
	Groups          []string `json:"groups,omitempty"`
	// Until is when the person is erased.
	Until time.Time `json:"until,omitzero"`
	Muted bool      `json:"muted,omitempty"`
	// LooksLike is set by an enrolment: somebody else whom the new photo could be taken for.
	LooksLike string `json:"looks_like,omitempty"`
}

// Photo stands for one stored crop.
type Photo struct {
	ID    string    `json:"id"`
	Added time.Time `json:"added"`
}

// Imported counts the people that an import changed.
type Imported struct {
	Added   int `json:"added"`
	Updated int `json:"updated"`
	Removed int `json:"removed"`
	// Losses say, by name and in a line each, all that is taken away.
	Losses []string `json:"losses,omitempty"`
	// LeftOut names those of the backup who were erased from a fleet's gallery, and stay so.
	LeftOut []string `json:"left_out,omitempty"`
	// FleetWide means that the changes reach every device of a fleet.
	FleetWide bool `json:"fleet_wide,omitempty"`
	// Plan comes from a dry run, for [ImportOptions].
	Plan string `json:"plan,omitempty"`
}

// Box is x, y, width and height, in pixels.
type Box [4]int

// Face is one face in a picture and what edged makes of it.
type Face struct {
	Box Box `json:"box"`
	// Yaw is the turn of the head, in degrees.
	Yaw int `json:"yaw"`
	// Decision is "known", "unknown" or "unclear".
	Decision string `json:"decision"`
	// Name is set only when the decision is "known".
	Name string `json:"name,omitempty"`
	// Candidate is the nearest person's name, whatever the decision.
	Candidate string  `json:"candidate,omitempty"`
	Score     float32 `json:"score"`
	// Reason says in plain words why a face is unclear.
	Reason string `json:"reason,omitempty"`
	// Picture is set for a print or a screen.
	Picture bool `json:"picture,omitempty"`
}
