package report

import (
	"encoding/json"
	"strconv"
	"time"

	"edged/internal/update"
)

// State is what the rest of the daemon knows about the device.
type State struct {
	Armed        bool   `json:"armed"`
	Paused       bool   `json:"paused"`
	Model        string `json:"model"`
	ModelVersion int    `json:"model_version"`
	// Temperature is in °C, and nil without a sensor.
	Temperature *float64 `json:"temperature"`
	Cameras     []Camera `json:"cameras"`
	// Update may be nil while updates are off.
	Update *update.Status `json:"update"`
	// Problems need the owner's attention, such as a damaged gallery. The
	// reporter adds its own.
	Problems []string `json:"problems"`
}

func (s State) updatesOn() bool { return s.Update != nil && s.Update.State != update.StateOff }

// Camera is the health of one camera, and the payload of its topic.
type Camera struct {
	Name    string `json:"name"`
	Online  bool   `json:"online"`
	Problem string `json:"problem"`
}

// Summary is the payload of the state topic.
type Summary struct {
	State
	// Present names those seen within the hold time: the first maxPresent of
	// PresentCount, in the order of the alphabet.
	Present      []string    `json:"present"`
	PresentCount int         `json:"present_count"`
	LastPerson   *LastPerson `json:"last_person"`
	// EventsLost counts the events that the outbox could not keep, ever.
	EventsLost uint64 `json:"events_lost"`
	Version    string `json:"version"`
	// Instance differs for each running daemon, so one can tell a namesake's
	// messages from its own and set DuplicateID.
	Instance    string `json:"instance"`
	DuplicateID bool   `json:"duplicate_id"`
}

// maxPresent keeps a Summary small on a busy day.
const maxPresent = 50

// LastPerson is the subject of the newest known event.
type LastPerson struct {
	Name   string    `json:"name"`
	Person string    `json:"person"`
	Camera string    `json:"camera"`
	Time   time.Time `json:"time"`
}

// personState is the payload of a person's topic.
type personState struct {
	Name    string `json:"name"`
	Present bool   `json:"present"`
	// Camera is where they arrived, while they are present.
	Camera string `json:"camera"`
}

// updateState is the payload of the update topic. Home Assistant drops the whole
// message if it has any other key, or null in place of a text.
type updateState struct {
	Installed  string `json:"installed_version"`
	Latest     string `json:"latest_version"`
	Summary    string `json:"release_summary"`
	InProgress bool   `json:"in_progress"`
	Percent    *int   `json:"update_percentage"`
}

func newUpdateState(status update.Status) updateState {
	state := updateState{
		Installed:  strconv.Itoa(status.Installed),
		Latest:     strconv.Itoa(max(status.Installed, status.Latest)),
		Summary:    status.Error,
		InProgress: status.Busy(),
	}
	if state.InProgress {
		state.Percent = &status.Percent
	}
	return state
}

// payload is the JSON of one of our own types.
func payload(v any) string {
	// Only a NaN could fail, which no score, taken from a checked model, or temperature is.
	text, _ := json.Marshal(v)
	return string(text)
}
