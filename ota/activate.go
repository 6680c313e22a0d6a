package ota

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"syscall"

	"edged/gallery"
	"edged/inference"
	"edged/inference/pack"
	"edged/internal/update"
)

// diskReserve is the room that an update leaves for the gallery and for undelivered events.
const diskReserve = 16 << 20

// Install checks a pack against its minisign signature, takes it through every
// step of an update, and returns once it is in use. It retries a held version.
func (u *Updater) Install(ctx context.Context, from io.Reader, signature []byte) error {
	if err := u.whyOff(); err != nil {
		return err
	}
	return u.turns.forOwner(ctx, func(ctx context.Context) error {
		defer u.endStep()
		err := u.install(ctx, from, signature)
		if err != nil && ctx.Err() != nil && !errors.As(err, new(heldError)) {
			return ctx.Err() // An upload that is cancelled looks cut short.
		}
		return u.report(err)
	})
}

func (u *Updater) install(ctx context.Context, from io.Reader, signature []byte) error {
	u.setStep(update.StateDownloading, 0)
	idle := u.slots.idle("by-hand")
	defer os.Remove(idle)
	file, err := u.receive(from, idle)
	if err != nil {
		return err
	}
	if _, err := u.keys.Verify("the pack", file, signature); err != nil {
		return err
	}
	p, err := pack.Decode(file)
	if err != nil {
		return refuse("%w", err)
	}
	switch installed := u.Model().Version(); {
	case u.displacedByBuiltIn(p.Version):
	case p.Version == installed:
		return refuse("version %d is already in use: an update needs a higher version", installed)
	case p.Version < installed:
		return refuse("version %d is older than version %d, which is in use: go back with `edged model rollback`, or export it with a higher --version",
			p.Version, installed)
	}
	return u.holdIfRefused(p.Version, u.activate(ctx, p, idle))
}

// displacedByBuiltIn reports whether the built-in pack stands in for a held version, which may then return whatever its number.
func (u *Updater) displacedByBuiltIn(version int) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.origin == update.OriginBuiltIn && u.record.Versions[version].Held
}

// receive copies a pack of unknown size into the idle slot.
func (u *Updater) receive(from io.Reader, idle string) ([]byte, error) {
	room, err := u.room()
	if err != nil {
		return nil, err
	}
	if err := writeAt(idle, 0, io.LimitReader(from, min(room, pack.MaxSize))); err != nil {
		return nil, explainFullDisk(err)
	}
	switch more := hasMore(from); {
	case more && room < pack.MaxSize:
		return nil, errDiskFull
	case more:
		return nil, refuse("%w", pack.ErrTooLarge)
	}
	return pack.ReadFile(idle)
}

var errDiskFull = fmt.Errorf("the disk is too full for the update, which leaves %d MB for the gallery and events: free some space", diskReserve>>20)

// room is the number of bytes that an update may still write.
func (u *Updater) room() (int64, error) {
	free, err := u.host.freeBytes(string(u.slots))
	return max(0, free-diskReserve), err
}

func explainFullDisk(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return errDiskFull
	}
	return err
}

// activate takes an authentic pack from the idle slot into use.
func (u *Updater) activate(ctx context.Context, p *pack.Pack, idle string) error {
	// Recovering from a panic does not cover running out of memory, so the candidate is watched too.
	u.watch(p.Version)
	defer u.watchInstalled()

	u.setStep(update.StateTesting, p.Version)
	examples, err := u.options.Examples()
	if err != nil {
		return err
	}
	u.options.lendPictureCheck(ctx, p)
	m, err := Vet(ctx, p, examples)
	if err == nil && u.options.Inference != (inference.Options{}) {
		m, err = loadModel(p, u.options.Inference) // The exam is sat whole, whatever this run leaves out.
	}
	if err != nil {
		return err
	}

	u.setStep(update.StateRebuilding, p.Version)
	if err := u.gallery.Stage(ctx, m, u.setProgress); errors.Is(err, gallery.ErrPoorModel) {
		return refuse("%w", err)
	} else if err != nil {
		return err
	}
	previous := u.Model().Version()
	return u.switchTo(ctx, m, update.OriginUpdate, func() error {
		u.remember(func(r *record) bool {
			delete(r.Versions, p.Version) // The trial starts with a clean slate.
			r.BuiltIn = u.host.builtIn
			return true
		})
		return u.slots.install(idle, p.Version, previous)
	})
}

// switchTo changes the model between two frames, then has commit make that last.
// The gallery keeps both models' templates, so a stop in between loses nothing.
func (u *Updater) switchTo(ctx context.Context, m *inference.Model, origin update.Origin, commit func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	previous := u.Model()
	if err := u.gallery.Switch(ctx, m); err != nil {
		return err
	}
	err := ctx.Err() // The last moment at which cancelling changes nothing.
	if err == nil {
		err = commit()
	}
	if err != nil {
		return errors.Join(explainFullDisk(err), u.gallery.Switch(context.WithoutCancel(ctx), previous))
	}
	u.adopt(m, origin)
	u.news().Info("switched to another pack", "version", m.Version(), "id", m.ID(), "previous", previous.Version())
	return nil
}

// heldError is a failure that the record of a held version already tells.
type heldError struct{ error }

func (e heldError) Unwrap() error { return e.error }

// holdIfRefused keeps a version that is at fault from being installed again unasked.
func (u *Updater) holdIfRefused(version int, err error) error {
	if !errors.Is(err, ErrRefused) {
		return err
	}
	err = fmt.Errorf("version %d was refused: %w", version, err)
	u.hold(version, err.Error())
	return heldError{err}
}

// report shows the outcome of an attempt in the status and the log.
func (u *Updater) report(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if err != nil && (u.problem == nil || u.problem.Error() != err.Error()) {
		u.news().Warn("the update failed; recognition goes on as before", "error", err)
	}
	u.problem = err
	if errors.As(err, new(heldError)) {
		u.problem = nil
	}
	return err
}

// news is the log for steps and outcomes, which a command tells its user by itself.
func (u *Updater) news() *slog.Logger {
	if u.options.Daemon {
		return u.options.Log
	}
	return slog.New(slog.DiscardHandler)
}

func (u *Updater) setStep(step update.State, version int) {
	u.news().Info("changing the pack", "step", step, "version", version)
	u.mu.Lock()
	defer u.mu.Unlock()
	u.step, u.percent = step, 0
}

func (u *Updater) setProgress(done, total int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.percent = int(100 * int64(done) / int64(max(total, 1)))
}

func (u *Updater) endStep() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.step, u.percent = "", 0
}
