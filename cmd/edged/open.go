package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"edged/console/api"
	"edged/console/client"
	"edged/daemon/service"
	"edged/device"
	"edged/gallery"
	"edged/inference"
	"edged/inference/pack"
	"edged/ota"
)

// patience is how long a command waits for another to let go of the gallery.
const patience = 30 * time.Second

// networks finds the three networks, and fetches them on first use.
func (a *app) networks(ctx context.Context) (networks pack.Networks, err error) {
	// The installed service downloads nothing. systemd sets this variable for it.
	options := pack.FetchOptions{Allow: os.Getenv("NOTIFY_SOCKET") == "", Progress: a.stderr}
	err = a.asCaller(func() error { networks, err = pack.FindNetworks(ctx, options); return err })
	return networks, err
}

// packSources says where the pack may come from.
func (a *app) packSources(o inference.Options) (ota.Sources, error) {
	settings, err := a.settings()
	return ota.Sources{File: settings.Pack, DataDir: settings.Data, Networks: a.networks, Inference: o, Log: a.log}, err
}

// model loads the pack that the daemon would use.
func (a *app) model(ctx context.Context, o inference.Options) (*inference.Model, error) {
	sources, err := a.packSources(o)
	if err != nil {
		return nil, err
	}
	selected, err := ota.Select(ctx, sources)
	return selected.Model, err
}

// daemonClient connects to the daemon that uses the data folder. It returns nil if none runs.
func (a *app) daemonClient(ctx context.Context) (*client.Client, error) {
	settings, err := a.settings()
	if err != nil {
		return nil, err
	}
	daemon, err := client.Dial(ctx, settings.Data)
	if errors.Is(err, client.ErrNoDaemon) {
		return nil, nil
	}
	return daemon, err
}

// viaDaemonOr calls remote if a daemon runs, and local if none does. While local finds the data
// folder busy it asks again, since the holder may be another command or a daemon that is still starting.
func (a *app) viaDaemonOr(ctx context.Context, remote func(*client.Client) error, local func() error) error {
	for start, told := time.Now(), false; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		daemon, err := a.daemonClient(ctx)
		if err != nil {
			return err
		}
		if daemon != nil {
			defer daemon.Close()
			return remote(daemon)
		}
		switch err, waited := local(), time.Since(start); {
		case !errors.Is(err, gallery.ErrBusy):
			return err
		case waited > patience:
			return fmt.Errorf("another edged has been using %s for %s; try again when it has finished", a.loaded.Data, patience)
		case waited > 2*time.Second && !told:
			told = true
			fmt.Fprintln(a.stderr, "Waiting for another edged to finish with the data folder.")
		}
	}
	return ctx.Err()
}

// purpose is what a command wants of the gallery. Less is quicker: only faces need the model.
type purpose int

const (
	toRead purpose = iota
	toChange
	toAddFaces
)

// withPeople calls use with the running daemon's gallery or, if none runs, with the one on disk.
func (a *app) withPeople(ctx context.Context, want purpose, use func(api.Gallery) error) error {
	var model *inference.Model
	return a.viaDaemonOr(ctx, func(daemon *client.Client) error { return use(daemon) }, func() (err error) {
		if want == toAddFaces && model == nil {
			if model, err = a.model(ctx, inference.Options{}); err != nil {
				return err
			}
		}
		if err := a.becomeDataOwner(); err != nil {
			return err
		}
		store, err := gallery.Open(gallery.Options{Dir: a.loaded.Data, Model: model, ReadOnly: want == toRead, Log: a.log})
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, store.Close()) }()
		if model != nil {
			if err := store.Rebuild(ctx, a.progress(refitting)); err != nil {
				return err
			}
		}
		people := service.NewGallery(store, a.strictness(), runtime.GOMAXPROCS(0))
		people.Progress = a.progress(refitting)
		return use(people)
	})
}

const refitting = "Fitting the gallery to this model"

func (a *app) strictness() gallery.Strictness {
	return gallery.Strictness(a.loaded.Recognition.Strictness)
}

// deviceName is the configured name, or else one made from the board's serial number. The settings must be loaded.
func (a *app) deviceName() string { return cmp.Or(a.loaded.Device, device.Name()) }
