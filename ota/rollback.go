package ota

import (
	"context"
	"slices"

	"edged/internal/update"
)

// RollBack returns to the previous pack, and holds the present version until the owner retries it.
func (u *Updater) RollBack(ctx context.Context) error {
	return u.goBack(ctx, func(installed int) int { return installed })
}

// UseBuiltIn is RollBack past every installed update.
func (u *Updater) UseBuiltIn(ctx context.Context) error {
	return u.goBack(ctx, func(int) int { return 0 })
}

// goBack discards the installed versions from lowest up to the one in use.
func (u *Updater) goBack(ctx context.Context, lowest func(installed int) int) error {
	if u.frozen != nil {
		return u.frozen
	}
	return u.turns.forOwner(ctx, func(ctx context.Context) error {
		now := u.Status()
		if !now.CanRollBack {
			return refuse("there is nothing to roll back: the built-in pack, version %d, is in use", now.Installed)
		}
		u.setStep(update.StateRebuilding, now.Installed)
		defer u.endStep()
		previous, err := u.options.choose(ctx, choice{below: lowest(now.Installed), selfTest: true, unusable: u.passOver})
		if err == nil {
			err = u.switchTo(ctx, previous.Model, previous.Origin, func() error { return u.discardRange(lowest(now.Installed), now.Installed) })
		}
		if err == nil {
			return u.report(nil)
		}
		return err
	})
}

// discardRange goes from the oldest up, so that a power cut never leaves a pack in use that the owner did not ask for.
func (u *Updater) discardRange(lowest, inUse int) error {
	versions, err := u.slots.versions()
	if err != nil {
		return err
	}
	for _, version := range slices.Backward(versions) {
		if version >= lowest && version < inUse {
			if err := u.discard(version, ""); err != nil {
				return err
			}
		}
	}
	return u.discard(inUse, "")
}
