// Package event defines what edged tells the outside world about a visit. The
// same JSON goes to standard output, MQTT and the console.
package event

import (
	"crypto/rand"
	"encoding/json"
	"time"
)

// Decision is what edged says of a face, and the type of the event that says it.
type Decision string

// The decisions. A visit yields at most one event of each, in the order Unclear, Unknown, Known.
const (
	Known   Decision = "known"   // an enrolled person
	Unknown Decision = "unknown" // clearly seen and not enrolled
	Unclear Decision = "unclear" // too little evidence either way
)

// Decisions lists every Decision.
func Decisions() []Decision { return []Decision{Known, Unknown, Unclear} }

// Event is one decision about one visit. Its JSON form is a fixed interface.
type Event struct {
	Type Decision  `json:"event_type"`
	ID   string    `json:"id"` // unique; receivers use it to drop duplicates
	Time time.Time `json:"time"`
	// ClockSynced is false while Time may be far off, as on a Pi that has
	// just booted without a network.
	ClockSynced bool     `json:"clock_synced"`
	Device      string   `json:"device"`
	Camera      string   `json:"camera"`
	Visit       string   `json:"visit"`
	Frame       int      `json:"frame"`            // from 0; the frame on which the decision fell
	FirstFrame  int      `json:"first_frame"`      // the visit's
	Name        string   `json:"name,omitempty"`   // only when Known
	Person      string   `json:"person,omitempty"` // the gallery's id for Name; only when Known
	Groups      []string `json:"groups,omitempty"` // the person's
	Muted       bool     `json:"muted,omitempty"`  // the owner wants no notification of this person
	Score       float32  `json:"score"`
	Box         [4]int   `json:"box"` // x, y, width, height
	Yaw         int      `json:"yaw"` // degrees
	Zones       []string `json:"zones"`
	Reason      string   `json:"reason,omitempty"`  // why Unclear, in plain words; never holds a name
	Picture     bool     `json:"picture,omitempty"` // a print or a screen; only when Unclear
	Model       string   `json:"model"`
}

// New returns an event with a fresh ID, stamped with the clock and its state.
func New(t Decision) Event {
	return Event{
		Type:        t,
		ID:          rand.Text(),
		Time:        Now(),
		ClockSynced: ClockSynced(),
	}
}

// Now is the time as events and changes give it.
func Now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// MarshalJSON writes no zones as an empty list, so that a receiver's template
// can always iterate over them.
func (e Event) MarshalJSON() ([]byte, error) {
	type plain Event
	if e.Zones == nil {
		e.Zones = []string{}
	}
	return json.Marshal(plain(e))
}
