package ota

import (
	"errors"
	"fmt"
	"time"

	"edged/inference"
	"edged/internal/update"
)

// crashLimit is how many crashes undo an unproven pack.
const crashLimit = 3

// watch notes that a crash from now on counts against version, unless it is
// proven. Version 0 ends the watch. Only a daemon's stops are watched.
func (u *Updater) watch(version int) {
	u.remember(func(r *record) bool {
		var now running
		if version != 0 && !r.Versions[version].Proven {
			now = running{version, u.host.boot}
		}
		if !u.options.Daemon || r.Running == now {
			return false
		}
		r.Running = now
		return true
	})
}

// countCrash looks at how the last daemon ended. If it left its watch standing
// and the machine has not restarted since, it crashed; otherwise the power was cut.
func (u *Updater) countCrash() {
	last := u.record.Running
	if last.Version == 0 || last.Boot == "" || last.Boot != u.host.boot {
		return
	}
	var h history
	u.remember(func(r *record) bool {
		h = r.Versions[last.Version]
		h.Crashes++
		r.Versions[last.Version], r.Running = h, running{}
		return true
	})
	u.options.Log.Warn("the daemon crashed on a pack that is not proven yet", "version", last.Version, "crashes", h.Crashes, "limit", crashLimit)
	if h.Crashes >= crashLimit {
		u.passOver(last.Version, refuse("the daemon crashed on it %d times", h.Crashes))
	}
}

// passOver deals with an installed update that cannot be used. One that is at
// fault is removed and held; one that merely could not be read is left for the next start.
func (u *Updater) passOver(version int, cause error) {
	err := fmt.Errorf("version %d was undone: %w", version, cause)
	u.options.Log.Error("going back to an earlier pack", "error", err)
	if errors.Is(cause, ErrRefused) && u.frozen == nil {
		if err = u.discard(version, err.Error()); err == nil {
			return
		}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.problem = err
}

// discard removes an installed version and holds it.
func (u *Updater) discard(version int, fault string) error {
	// The first note keeps a power cut from bringing the version back unasked.
	// The second is for a disk that had no room for the first.
	u.hold(version, fault)
	defer u.hold(version, fault)
	return u.slots.remove(version)
}

func (u *Updater) hold(version int, fault string) {
	u.remember(func(r *record) bool {
		r.Versions[version] = history{Held: true, Fault: fault}
		if r.Running.Version == version {
			r.Running = running{}
		}
		return true
	})
}

// adopt makes m the model in use, and starts its trial if it needs one.
func (u *Updater) adopt(m *inference.Model, origin update.Origin) {
	u.mu.Lock()
	u.model, u.origin = m, origin
	u.stopTrialClock()
	if u.options.Daemon && u.frozen == nil && origin == update.OriginUpdate && !u.record.Versions[m.Version()].Proven {
		u.trial = time.AfterFunc(u.options.Settings.Trial, func() { u.endTrial(m) })
	}
	u.mu.Unlock()
	u.watchInstalled()
}

func (u *Updater) watchInstalled() {
	if s := u.Status(); s.Origin == update.OriginUpdate && u.frozen == nil {
		u.watch(s.Installed)
	} else if u.frozen == nil {
		u.watch(0)
	}
}

// stopTrialClock needs u.mu.
func (u *Updater) stopTrialClock() {
	if u.trial != nil {
		u.trial.Stop()
		u.trial = nil
	}
}

func (u *Updater) endTrial(m *inference.Model) {
	u.remember(func(r *record) bool {
		if u.trial == nil || u.model != m {
			return false
		}
		u.options.Log.Info("the new pack has passed its trial", "version", m.Version())
		r.Versions[m.Version()] = history{Proven: true}
		if r.Running.Version == m.Version() {
			r.Running = running{}
		}
		return true
	})
}
