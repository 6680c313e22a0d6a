package ota

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"time"

	"edged/inference/pack"
	"edged/internal/update"
	"edged/ota/signed"
)

const (
	// startSpread staggers the first checks of devices that one power cut restarted.
	startSpread = 10 * time.Second
	// firstRetry is the wait after a failed check. It doubles up to the interval.
	firstRetry = 15 * time.Second
	// wakeGap bounds how often messages can make the device ask the server.
	wakeGap = 3 * time.Second
)

// Run polls the update server until ctx ends. Failures go to the status and the log; it returns nil.
func (u *Updater) Run(ctx context.Context) error {
	if u.server == nil || u.whyOff() != nil {
		if u.server != nil {
			u.options.Log.Warn("not looking for updates", "reason", u.whyOff())
		}
		<-ctx.Done()
		return nil
	}
	interval := u.options.Settings.Interval
	wait, retry := rand.N(min(interval, startSpread)), firstRetry
	var nextWake time.Time
	for {
		woken := false
		select {
		case <-time.After(wait):
		case <-u.wake:
			// A wake that comes too soon is put off, not dropped: it may announce a newer manifest.
			select {
			case <-time.After(time.Until(nextWake)):
			case <-ctx.Done():
			}
			woken, nextWake = true, time.Now().Add(wakeGap)
		case <-ctx.Done():
			return nil
		}
		err := u.turns.inBackground(ctx, func(ctx context.Context) error { return u.check(ctx, woken, u.takeApproval()) })
		if err == nil {
			wait, retry = jitter(interval), firstRetry
		} else {
			wait, retry = jitter(min(retry, interval)), min(2*retry, interval)
		}
	}
}

// jitter moves d by up to a fifth either way, so that devices drift apart.
func jitter(d time.Duration) time.Duration { return d - d/5 + rand.N(2*d/5+1) }

// CheckNow makes [Updater.Run] look at the server soon. It returns at once, and
// grants nothing: anyone may call it.
func (u *Updater) CheckNow() {
	select {
	case u.wake <- struct{}{}:
	default:
	}
}

// UpdateSoon has [Updater.Run] do what [Updater.Update] does. It returns at once.
func (u *Updater) UpdateSoon() {
	u.mu.Lock()
	u.approved = true
	u.mu.Unlock()
	u.CheckNow()
}

func (u *Updater) takeApproval() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	approved := u.approved
	u.approved = false
	return approved
}

// Update looks at the server now and installs what it offers this device, even
// a held version, or one that updates.automatic would only offer.
func (u *Updater) Update(ctx context.Context) error {
	if err := u.whyOff(); err != nil {
		return err
	}
	if u.server == nil {
		return refuse("there is no update server: set updates.url, or use `edged model install FILE`")
	}
	return u.turns.forOwner(ctx, func(ctx context.Context) error { return u.check(ctx, true, true) })
}

// check looks at the server once, and installs what is due.
func (u *Updater) check(ctx context.Context, fresh, approved bool) (err error) {
	defer u.endStep()
	defer func() { _ = u.report(err) }()
	m, err := u.currentManifest(ctx, fresh)
	if err != nil {
		return err
	}
	channel := u.options.Settings.Channel
	if m.NewestVersion(channel) == 0 && u.Status().Checked.IsZero() {
		u.news().Warn("the server has no release in this device's channel; check updates.channel", "channel", channel)
	}
	offered, newest := m.Offer(channel, u.options.Device)
	installed := u.Model().Version()
	if held := u.noteOffer(offered.Version); offered.Version > installed && (approved || (u.options.Settings.Automatic && !held)) {
		return u.fetchAndActivate(ctx, offered)
	}
	if newest.Version > max(installed, offered.Version) {
		return refuse("version %d is published only in a newer format (%d; this edged reads up to %d): upgrade edged",
			newest.Version, newest.PackFormat, pack.Format)
	}
	return nil
}

// currentManifest returns the server's manifest if it is authentic, unexpired and the latest seen.
func (u *Updater) currentManifest(ctx context.Context, fresh bool) (signed.Manifest, error) {
	m, err := u.server.manifest(ctx, u.keys, fresh)
	u.remember(func(r *record) bool {
		now := u.host.now()
		clockMoved, admitted := u.host.clockSynced() && r.noteClock(now), false
		if err == nil {
			admitted, err = r.admit(m, u.server.folder.String(), r.trustedNow(now, u.keys))
		}
		return clockMoved || admitted
	})
	return m.Manifest, err
}

// noteOffer shows the offered version in the status, and reports whether it is held.
func (u *Updater) noteOffer(version int) (held bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if installed := u.model.Version(); version != u.latest && version != 0 && version < installed {
		u.news().Info("ignoring the server's pack, which is older than the one in use", "offered", version, "installed", installed)
	}
	u.latest, u.checked = version, u.host.now().UTC().Truncate(time.Second)
	return u.record.Versions[version].Held
}

func (u *Updater) fetchAndActivate(ctx context.Context, r signed.Release) error {
	if r.Size > pack.MaxSize {
		return u.holdIfRefused(r.Version, refuse("%w", pack.ErrTooLarge))
	}
	idle := u.slots.idle(r.SHA256)
	room, err := u.room()
	if err != nil {
		return err
	}
	if r.Size-sizeOf(idle) > room {
		return errDiskFull
	}
	u.setStep(update.StateDownloading, r.Version)
	// A wrong file is the server's fault, not the version's, so it is not held.
	file, err := u.server.download(ctx, r, idle, u.setProgress)
	if err == nil {
		var p *pack.Pack
		if p, err = decodeVersion(file, r.Version); err == nil {
			err = u.activate(ctx, p, idle)
		}
		err = u.holdIfRefused(r.Version, err)
	}
	if err = explainFullDisk(err); errors.Is(err, ErrRefused) || errors.Is(err, errDiskFull) {
		_ = os.Remove(idle) // After any other failure it stays, for the next attempt.
	}
	return err
}
