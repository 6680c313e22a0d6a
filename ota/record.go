package ota

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"edged/internal/disk"
	"edged/ota/signed"
)

const (
	recordFile    = "record.json"
	recordFormat  = 1
	maxRecordSize = 1 << 20
	maxHistories  = 64
)

var errNewerRecord = errors.New("a newer edged has managed the updates in this data folder: upgrade edged")

// record is what the updater remembers between runs. Losing it loses no pack.
type record struct {
	Format   int             `json:"format"`
	Versions map[int]history `json:"versions,omitempty"`
	// Running is set while the daemon runs an unproven pack, and cleared when it stops in good order.
	Running running `json:"running,omitzero"`
	// Manifests has the latest manifest from each key. Dropping a key from the
	// settings drops its times too, so a wrong date cannot block a device for good.
	Manifests map[string]sighting `json:"manifests,omitempty"`
	// BuiltIn is the version of the built-in pack when an update was last installed, or 0 if that is not known.
	BuiltIn int `json:"built_in,omitempty"`
	// Clock is a recent reading of the clock, taken while a time service vouched for it.
	Clock time.Time `json:"clock,omitzero"`
}

// history is how one version has fared.
type history struct {
	Crashes int  `json:"crashes,omitempty"`
	Proven  bool `json:"proven,omitempty"` // It has passed its trial.
	Held    bool `json:"held,omitempty"`   // It waits for the owner to retry it.
	// Fault is why it is held. It is empty if the owner rolled it back.
	Fault string `json:"fault,omitempty"`
}

type running struct {
	Version int    `json:"version"`
	Boot    string `json:"boot"`
}

type sighting struct {
	Published time.Time `json:"published"`
	Server    string    `json:"server"` // A hash of the address, which may hold a password.
}

// readRecord returns a usable record even with an error.
func readRecord(s slots) (record, error) {
	empty := record{Format: recordFormat, Versions: map[int]history{}, Manifests: map[string]sighting{}}
	file, err := disk.ReadAtMost(s.path(recordFile), maxRecordSize)
	if errors.Is(err, fs.ErrNotExist) {
		return empty, nil
	}
	var stored record
	if err == nil {
		err = json.Unmarshal(file, &stored)
	}
	if stored.Format > recordFormat {
		return empty, errNewerRecord
	}
	if err != nil {
		return empty, fmt.Errorf("%s: %w", s.path(recordFile), err)
	}
	maps.Copy(empty.Versions, stored.Versions)
	maps.Copy(empty.Manifests, stored.Manifests)
	empty.Running, empty.BuiltIn, empty.Clock = stored.Running, stored.BuiltIn, stored.Clock
	return empty, nil
}

func (r *record) write(s slots) error {
	for len(r.Versions) > maxHistories {
		delete(r.Versions, slices.Min(slices.Collect(maps.Keys(r.Versions))))
	}
	file, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return disk.WriteFile(s.path(recordFile), file, 0o644)
}

// newestHeld returns the newest held version above installed, or 0.
func (r *record) newestHeld(installed int) (newest int) {
	for version, h := range r.Versions {
		if h.Held && version > max(installed, newest) {
			newest = version
		}
	}
	return newest
}

// noteClock keeps a reading that a time service vouches for. It skips small
// steps, to spare the SD card, and reports whether the record changed.
func (r *record) noteClock(now time.Time) bool {
	if now.Sub(r.Clock).Abs() < time.Hour {
		return false
	}
	r.Clock = now.UTC()
	return true
}

// trustedNow is the clock or, if that is behind, the latest time on record. A
// Pi has no battery, so its clock can start years in the past.
func (r *record) trustedNow(clock time.Time, keys signed.Keys) time.Time {
	times := []time.Time{clock, r.Clock}
	for _, key := range keys {
		times = append(times, r.Manifests[signed.KeyID(key.ID())].Published)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// admit refuses a manifest that has expired or been superseded, and otherwise
// notes its time. It reports whether the record changed.
func (r *record) admit(m signedManifest, server string, now time.Time) (changed bool, err error) {
	last, seen := r.Manifests[m.key], sighting{m.Published, signed.Hash([]byte(server))}
	switch {
	case now.After(m.Expires):
		return false, refuse("the manifest expired at %s and it is now %s: renew it with `edged model publish`", signed.Stamp(m.Expires), signed.Stamp(now))
	case last.Server == seen.Server && m.Published.Before(last.Published):
		return false, refuse("the manifest, of %s, is older than one already seen, of %s: renew it with `edged model publish`",
			signed.Stamp(m.Published), signed.Stamp(last.Published))
	}
	r.Manifests[m.key] = seen
	return last.Server != seen.Server || !last.Published.Equal(seen.Published), nil
}
