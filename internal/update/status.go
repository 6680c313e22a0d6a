// Package update is the state of model updates, as the updater tells it and the console and the broker show it.
package update

import "time"

// State is what the updater is doing, in one word.
type State string

// The states of an updater.
const (
	StateOff         State = "off"       // No key is trusted, or --pack fixes the pack.
	StateIdle        State = "idle"      // Nothing newer is known.
	StateAvailable   State = "available" // Latest waits for the owner's word.
	StateDownloading State = "downloading"
	StateTesting     State = "testing"
	StateRebuilding  State = "rebuilding"
	StateTrial       State = "trial"  // The pack is in use, and repeated crashes would undo it.
	StateFailed      State = "failed" // Error says why. Recognition goes on with Installed.
)

// Origin is where the pack in use came from.
type Origin string

// The origins of a pack, from the first choice to the last.
const (
	OriginFile    Origin = "file"
	OriginUpdate  Origin = "update"
	OriginBuiltIn Origin = "built-in"
)

// Status is the pack in use and the progress or outcome of updating. It is comparable.
type Status struct {
	State       State  `json:"state"`
	Installed   int    `json:"installed"` // The version in use.
	ID          string `json:"id"`
	Origin      Origin `json:"origin"`
	CanRollBack bool   `json:"can_roll_back"`
	// Latest is the newest version offered to this device, or 0 if none is known.
	Latest int `json:"latest,omitempty"`
	// Held is the newest version that failed or was rolled back, and waits for the owner to retry it.
	Held int `json:"held,omitempty"`
	// BuiltIn is the built-in pack's version, if that pack came with a later edged than the update in use.
	BuiltIn int `json:"built_in,omitempty"`
	// Percent is the progress of a download or rebuild.
	Percent int    `json:"percent,omitempty"`
	Error   string `json:"error,omitempty"`
	// Checked is when the server last gave a valid manifest.
	Checked time.Time `json:"checked,omitzero"`
}

// Busy reports whether an update is under way.
func (s Status) Busy() bool {
	return s.State == StateDownloading || s.State == StateTesting || s.State == StateRebuilding
}
