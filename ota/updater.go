package ota

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"edged/configs"
	"edged/gallery"
	"edged/inference"
	"edged/inference/builtin"
	"edged/internal/disk"
	"edged/internal/event"
	"edged/internal/update"
	"edged/ota/signed"
)

// ErrBusy means that another process manages the packs of this data folder.
// It is the gallery's error, since a caller waits for both in the same way.
var ErrBusy = gallery.ErrBusy

// Options configure an [Updater].
type Options struct {
	Sources
	Settings configs.Updates
	Device   string // Decides the device's place in a rollout.
	// Examples gives the people of the exam. It is called for each new pack.
	Examples func() ([]Example, error)
	// Daemon makes this run count towards a pack's trial.
	Daemon bool
	// Wait is how long to wait for another process to let go of the data folder.
	Wait time.Duration
}

// Gallery is what an update needs of a [gallery.Gallery].
type Gallery interface {
	Stage(ctx context.Context, candidate *inference.Model, progress gallery.Progress) error
	Switch(ctx context.Context, m *inference.Model) error
}

// host is what the updater learns from the machine and the program.
type host struct {
	builtIn     int    // The built-in pack's version.
	boot        string // Differs after every power cut or reboot.
	now         func() time.Time
	clockSynced func() bool
	freeBytes   func(dir string) (int64, error)
}

func thisHost() host {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // Without it no stop is called a crash.
	builtIn, _ := builtin.Version()                           // Loading that pack reports a fault.
	return host{builtIn: builtIn, boot: strings.TrimSpace(string(boot)), now: time.Now, clockSynced: event.ClockSynced, freeBytes: freeBytes}
}

// Updater installs and rolls back the packs of one data folder.
// Its methods are safe for concurrent use.
type Updater struct {
	options Options
	host    host
	keys    signed.Keys
	slots   slots
	server  *server // Nil without updates.url.
	gallery Gallery
	lock    io.Closer
	// frozen is why the packs cannot be changed at all, if they cannot.
	frozen error

	turns turns
	wake  chan struct{}

	mu       sync.Mutex
	model    *inference.Model
	origin   update.Origin
	record   record
	step     update.State // The step under way, if any.
	percent  int
	problem  error // How the last attempt failed, unless a held version says it.
	latest   int
	checked  time.Time
	approved bool // The owner has asked for whatever is on offer.
	trial    *time.Timer
}

// Open takes charge of the packs in a data folder and loads the one to use.
// For a daemon it first undoes an update that has crashed it repeatedly.
// Open the gallery with [Updater.Model], then call [Updater.Attach].
func Open(ctx context.Context, o Options) (*Updater, error) { return open(ctx, o, thisHost()) }

func open(ctx context.Context, o Options, h host) (u *Updater, err error) {
	u = &Updater{options: o, host: h, slots: slotsIn(o.DataDir), turns: newTurns(), wake: make(chan struct{}, 1)}
	if u.keys, err = signed.ParseKeys(o.Settings.Keys); err != nil {
		return nil, fmt.Errorf("updates.keys: %w", err)
	}
	if o.Settings.URL != "" {
		if u.server, err = newServer(o.Settings); err != nil {
			return nil, err
		}
	}
	if err := u.claimFolder(ctx); err != nil {
		return nil, err
	}
	if o.Daemon && u.frozen == nil {
		u.countCrash()
	}
	if err := u.loadFirst(ctx); err != nil {
		return nil, errors.Join(err, u.Close())
	}
	return u, nil
}

// Inspect returns the status of a data folder that no daemon is using. It changes nothing.
func Inspect(ctx context.Context, o Options) (update.Status, error) {
	selected, err := Select(ctx, o.Sources)
	if err != nil {
		return update.Status{}, err
	}
	u := &Updater{options: o, host: thisHost(), model: selected.Model, origin: selected.Origin}
	if o.File == "" {
		u.keys, u.problem = signed.ParseKeys(o.Settings.Keys)
		u.record, _ = readRecord(slotsIn(o.DataDir)) // Open reports an unreadable one, and replaces it.
	}
	return u.Status(), nil
}

// claimFolder locks the folder and reads the record. A folder that cannot be
// written freezes the packs, and recognition goes on.
func (u *Updater) claimFolder(ctx context.Context) error {
	if u.options.File != "" {
		u.frozen = refuse("the pack is fixed by --pack or the pack setting: remove that to use updates")
	} else if err := os.MkdirAll(string(u.slots), 0o700); err != nil {
		u.frozen = fmt.Errorf("updates cannot be stored: %w", err)
	}
	if u.frozen != nil {
		return nil
	}
	waiting, cancel := context.WithTimeout(ctx, u.options.Wait)
	defer cancel()
	var err error
	if u.lock, err = disk.AwaitLock(waiting, string(u.slots)); errors.Is(err, disk.ErrBusy) {
		return cmp.Or(ctx.Err(), ErrBusy)
	} else if err != nil {
		return fmt.Errorf("cannot lock %s: %w", u.slots, err)
	}
	switch u.record, err = readRecord(u.slots); {
	case errors.Is(err, errNewerRecord):
		u.frozen = err
	case err != nil:
		u.options.Log.Warn("the record of past updates is unreadable and starts anew; the installed packs are unharmed", "error", err)
	}
	u.slots.removeIf(func(name string) bool { return strings.HasPrefix(name, "."+recordFile) }) // Left by a power cut.
	return nil
}

func (u *Updater) loadFirst(ctx context.Context) error {
	// Loading can itself be what crashes, so the watch starts before it.
	if versions, _ := u.slots.versions(); len(versions) > 0 && u.frozen == nil {
		u.watch(versions[0])
	}
	selected, err := u.options.choose(ctx, choice{below: math.MaxInt, selfTest: u.options.Daemon, unusable: u.passOver})
	if err != nil {
		return err
	}
	u.adopt(selected.Model, selected.Origin)
	return nil
}

// Attach gives the updater the gallery to carry from pack to pack.
// Call it once, before anything that changes the pack.
func (u *Updater) Attach(g Gallery) { u.gallery = g }

// Model returns the model in use.
func (u *Updater) Model() *inference.Model {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.model
}

// Status returns the pack in use and the state of updating.
func (u *Updater) Status() update.Status {
	u.mu.Lock()
	defer u.mu.Unlock()
	installed := u.model.Version()
	s := update.Status{
		Installed: installed, ID: u.model.ID(), Origin: u.origin, CanRollBack: u.origin == update.OriginUpdate && u.frozen == nil,
		Latest: u.latest, Held: u.record.newestHeld(installed), Checked: u.checked,
	}
	if u.origin == update.OriginBuiltIn {
		s.Held = u.record.newestHeld(0) // The built-in pack's version says nothing of the owner's.
	}
	if s.CanRollBack && u.host.builtIn > u.record.BuiltIn {
		s.BuiltIn = u.host.builtIn
	}
	// A held version stops being a failure once the server no longer offers it.
	s.Error = u.record.Versions[s.Held].Fault
	failed := s.Error != "" && (u.checked.IsZero() || u.latest == s.Held)
	if u.problem != nil {
		s.Error, failed = u.problem.Error(), true
	}
	switch {
	case u.step != "":
		s.State, s.Percent = u.step, u.percent
	case failed:
		s.State = update.StateFailed
	case u.origin == update.OriginUpdate && !u.record.Versions[installed].Proven && u.frozen == nil:
		s.State = update.StateTrial
	case u.whyOff() != nil:
		s.State = update.StateOff
	case u.latest > installed:
		s.State = update.StateAvailable
	default:
		s.State = update.StateIdle
	}
	return s
}

// whyOff is the reason why no new pack is accepted, or nil.
func (u *Updater) whyOff() error {
	if u.frozen == nil && len(u.keys) == 0 {
		return refuse("updates are off, because no key is trusted: list the public key from `edged model keygen` in updates.keys")
	}
	return u.frozen
}

// Close marks an orderly stop and lets go of the data folder. Call it after
// every other call has returned. A daemon that ends without it has crashed.
func (u *Updater) Close() error {
	u.mu.Lock()
	u.stopTrialClock()
	u.mu.Unlock()
	if u.frozen == nil {
		u.watch(0)
	}
	if u.lock == nil {
		return nil
	}
	return u.lock.Close()
}

// remember changes the record, and saves it if change says that it differs. A
// full disk must not stop a rollback or a start, so a failure is only logged.
func (u *Updater) remember(change func(*record) bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !change(&u.record) {
		return
	}
	if err := u.record.write(u.slots); err != nil {
		u.options.Log.Warn("cannot save the record of updates", "error", err)
	}
}
