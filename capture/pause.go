package capture

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"edged/configs"
	"edged/internal/disk"
)

const (
	pauseVersion = 1
	week         = 7 * 24 * time.Hour
)

// PausedBy says why the cameras are closed. It is empty while they are not.
type PausedBy string

// The causes of a pause.
const (
	ByOwner    PausedBy = "owner"
	BySchedule PausedBy = "schedule"
)

// Pause knows when not to look: by the schedule, and by the owner's last word, which survives a restart.
// It is safe for concurrent use.
type Pause struct {
	path     string
	schedule configs.Schedule

	saving sync.Mutex // orders changes on disk; taken before mu

	mu      sync.Mutex
	word    pauseWord
	problem string
}

type pauseWord struct {
	Version int  `json:"version"`
	Paused  bool `json:"paused"`
	// ResumedUntil is the end of a scheduled pause that the owner cut short.
	ResumedUntil time.Time `json:"resumed_until,omitzero"`
}

// OpenPause takes a file that it cannot read for a pause, since only someone who has paused before has one.
func OpenPause(dataDir string, schedule configs.Schedule) *Pause {
	p := &Pause{path: filepath.Join(dataDir, "pause.json"), schedule: schedule}
	text, err := os.ReadFile(p.path)
	if errors.Is(err, fs.ErrNotExist) {
		return p
	}
	if err != nil || json.Unmarshal(text, &p.word) != nil || p.word.Version != pauseVersion {
		p.word, p.problem = pauseWord{Paused: true}, fmt.Sprintf("edged is paused because %s cannot be read; resume to replace it", p.path)
	}
	return p
}

// At returns what pauses the cameras at a local time.
func (p *Pause) At(now time.Time) PausedBy {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.word.Paused:
		return ByOwner
	case p.schedule.Covers(now) && !now.Before(p.word.ResumedUntil):
		return BySchedule
	}
	return ""
}

// Set pauses until further notice, or resumes until the schedule's next pause. It calls changed before it waits for
// the disk. An error means that the change is in force but will not survive a restart.
func (p *Pause) Set(paused bool, now time.Time, changed func()) error {
	word := pauseWord{Version: pauseVersion, Paused: paused}
	for at := now.Truncate(time.Minute); !paused && p.schedule.Covers(at) && at.Sub(now) < week; {
		at = at.Add(time.Minute)
		word.ResumedUntil = at
	}
	p.saving.Lock()
	defer p.saving.Unlock()
	p.mu.Lock()
	p.word, p.problem = word, ""
	p.mu.Unlock()
	changed()

	text, err := json.Marshal(word)
	if err == nil {
		err = disk.WriteFile(p.path, text, 0o600)
	}
	if err != nil {
		return fmt.Errorf("that is done, but will not survive a restart: %w", err)
	}
	return nil
}

// Problem tells of a pause that the owner did not ask for.
func (p *Pause) Problem() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.problem
}
