package event

import (
	"time"

	"edged/internal/picture"
)

// Step is what changed about a visit.
type Step string

// The steps. Every visit has one Began and one Ended, one Decided for each event, and one Entered for each zone that it reaches.
const (
	Began   Step = "began"
	Decided Step = "decided"
	Entered Step = "entered"
	Ended   Step = "ended"
)

// Change is one step in a visit's life, with the visit as it is at that moment. Its JSON form is a fixed interface.
type Change struct {
	Step       Step      `json:"change"`
	ID         string    `json:"id"` // unique; a Decided change has its event's
	Visit      string    `json:"visit"`
	Time       time.Time `json:"time"`
	Camera     string    `json:"camera"`
	Frame      int       `json:"frame"`
	FirstFrame int       `json:"first_frame"`
	Box        [4]int    `json:"box"`
	Decision   Decision  `json:"decision"`          // Unclear until there is a better one
	Name       string    `json:"name,omitempty"`    // only when Known
	Person     string    `json:"person,omitempty"`  // only when Known
	Groups     []string  `json:"groups,omitempty"`  // the person's
	Muted      bool      `json:"muted,omitempty"`   // the owner wants no notification of this person
	Picture    bool      `json:"picture,omitempty"` // a print or a screen
	Zone       string    `json:"zone,omitempty"`    // only when Entered
	Zones      []string  `json:"zones,omitempty"`   // all that it has entered so far
}

// News is a change with all that a receiver may need. Receivers share it, and must not alter it.
type News struct {
	Change
	// Event is set when the step is Decided.
	Event *Event
	// Said is the type of the visit's last event, this one included. It is empty before the first.
	Said Decision
	// Candidate is the ID of the nearest person, whatever the decision, and Score is theirs.
	Candidate string
	Score     float32
	// Crop is the face at its best look, as inference.Crop cuts it.
	Crop *picture.Picture

	// At is when the change's frame was taken; FirstSeen and LastSeen are when the face was. They keep the monotonic
	// clock. A replay's run from its start at the frame rate, so that it behaves as the live scene did.
	At, FirstSeen, LastSeen time.Time
}
