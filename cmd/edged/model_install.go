package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"edged/console/api"
	"edged/console/client"
	"edged/daemon/service"
	"edged/gallery"
	"edged/inference"
	"edged/inference/pack"
	"edged/internal/update"
	"edged/ota"
	"edged/ota/signed"
)

type modelInstallCmd struct {
	File string `arg:"" help:"The pack. Its signature, FILE.minisig, lies beside it."`
}

func (c *modelInstallCmd) Run(ctx context.Context, app *app) error {
	file, err := app.openFile(c.File)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > pack.MaxSize {
		return fmt.Errorf("%s: %w", c.File, pack.ErrTooLarge)
	}
	signature, err := signed.ReadSignature(c.File)
	if err != nil {
		return err
	}
	_, after, err := changeModel(ctx, app, func(models api.Models) (api.Model, error) {
		return models.InstallModel(ctx, file, signature)
	})
	if err != nil {
		return err
	}
	return printModel(app, after, fmt.Sprintf("Version %d is now in use.", after.Installed))
}

type modelUpdateCmd struct{}

func (*modelUpdateCmd) Run(ctx context.Context, app *app) error {
	before, after, err := changeModel(ctx, app, func(models api.Models) (api.Model, error) { return models.UpdateModel(ctx) })
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Version %d is now in use.", after.Installed)
	switch {
	case after.Installed != before.Installed:
	case after.Latest == 0:
		text = fmt.Sprintf("Version %d stays: the server has no release for this device's channel, or its rollout has not reached it.", after.Installed)
	case after.Origin == update.OriginBuiltIn:
		text = fmt.Sprintf("The built-in pack, version %d, stays: the server offers version %d, and only a higher one replaces it.", after.Installed, after.Latest)
	case after.Latest < after.Installed:
		text = fmt.Sprintf("Version %d stays: the server offers the older version %d.", after.Installed, after.Latest)
	default:
		text = fmt.Sprintf("Version %d is the newest on offer.", after.Installed)
	}
	return printModel(app, after, text)
}

type modelRollbackCmd struct {
	BuiltIn bool `help:"Go to the built-in pack, past every installed update."`
}

func (c *modelRollbackCmd) Run(ctx context.Context, app *app) error {
	before, after, err := changeModel(ctx, app, func(models api.Models) (api.Model, error) {
		if c.BuiltIn {
			return models.UseBuiltInModel(ctx)
		}
		return models.RollBackModel(ctx)
	})
	if err != nil {
		return err
	}
	now := fmt.Sprintf("Version %d is in use again.", after.Installed)
	if after.Origin == update.OriginBuiltIn {
		now = fmt.Sprintf("The built-in pack, version %d, is in use.", after.Installed)
	}
	return printModel(app, after, fmt.Sprintf("%s Your version %d is held until you install it again.", now, before.Installed))
}

// changeModel makes a change through the running daemon or, if none runs, on the data folder.
func changeModel(ctx context.Context, app *app, change func(api.Models) (api.Model, error)) (before, after api.Model, err error) {
	if app.Pack != "" {
		return before, after, errors.New("--pack fixes the pack, so there is nothing to change: leave it out")
	}
	use := func(models api.Models) (err error) {
		if before, err = models.Model(ctx); err != nil {
			return err
		}
		defer poll(ctx, updateProgress(app, models))()
		after, err = change(models)
		return err
	}
	err = app.viaDaemonOr(ctx, func(daemon *client.Client) error { return use(daemon) }, func() error { return withLocalModels(ctx, app, use) })
	if err == nil && after.ID != before.ID {
		app.warnUnlessLasting()
	}
	return before, after, err
}

func withLocalModels(ctx context.Context, app *app, use func(api.Models) error) error {
	options, err := updateOptions(app)
	if err != nil {
		return err
	}
	if err := app.becomeDataOwner(); err != nil {
		return err
	}
	updater, err := ota.Open(ctx, options)
	if err != nil {
		return err
	}
	defer updater.Close()
	store, err := gallery.Open(gallery.Options{Dir: options.DataDir, Model: updater.Model(), Wait: options.Wait, Log: app.log})
	if err != nil {
		return err
	}
	updater.Attach(store)
	return errors.Join(use(service.NewModels(updater, options.DataDir)), store.Close())
}

func updateOptions(app *app) (ota.Options, error) {
	sources, err := app.packSources(inference.Options{})
	if err != nil {
		return ota.Options{}, err
	}
	return ota.Options{Sources: sources, Settings: app.loaded.Updates, Device: app.deviceName(), Examples: examples, Wait: 250 * time.Millisecond}, nil
}

// updateProgress returns a function that shows the step that an update is at.
func updateProgress(app *app, models api.Models) func(context.Context) {
	labels := map[update.State]string{update.StateDownloading: "Downloading", update.StateTesting: "Testing the pack", update.StateRebuilding: "Fitting the gallery to the pack"}
	var step update.State
	var show func(done, total int)
	return func(ctx context.Context) {
		status, err := models.Model(ctx)
		if err != nil || !status.Busy() {
			return
		}
		if status.State != step {
			step, show = status.State, app.progress(labels[status.State])
			fmt.Fprintln(app.stderr, labels[step]+".")
		}
		if status.Percent > 0 {
			show(status.Percent, 100)
		}
	}
}
