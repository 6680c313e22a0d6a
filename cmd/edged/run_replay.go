package main

import (
	"context"
	"errors"
	"os"

	"edged/capture"
	"edged/configs"
	"edged/daemon"
	"edged/internal/picture"
)

// replay plays a file or folder once. Only a flag lets it reach a broker, a webhook, a pin or a port.
func (c *runCmd) replay(ctx context.Context, app *app, options daemon.Options) error {
	settings := &options.Settings
	if options.Record = c.Record; c.Record && settings.History.Keep == 0 {
		return errors.New("--record has nowhere to record, since history.keep is off")
	}
	if c.GPIO && !settings.GPIO.Used() {
		return errors.New("--gpio has nothing to drive; add a rule under gpio in the settings")
	}
	if c.Webhooks && len(settings.Webhooks) == 0 {
		return errors.New("--webhooks has nothing to call; add one under webhooks in the settings")
	}
	if err := adjust(&options, "--camera", c.keepToItself); err != nil {
		return err
	}

	source, err := capture.Open(ctx, settings.Cameras[0])
	if err != nil {
		return err
	}
	defer source.Close()
	options.Replay = replayed{source, app, app.progress("Frames replayed")}

	if settings.MQTT.URL != "" {
		tidy, err := stepAside(ctx, app, &options)
		if err != nil {
			return err
		}
		defer tidy()
	}
	// A plain replay creates nothing in the data folder.
	if settings.MQTT.URL != "" && options.OutboxDir == "" || settings.Console.Listen != "" || c.GPIO || c.Record {
		if err := app.becomeDataOwner(); err != nil {
			return err
		}
	}
	return daemon.Run(ctx, options)
}

// keepToItself turns off all that no flag has asked for.
func (c *runCmd) keepToItself(settings *configs.Settings) {
	settings.Updates.URL = ""
	if c.MQTT == "" {
		settings.MQTT.URL = ""
	}
	if c.Listen == "" {
		settings.Console.Listen = ""
	}
	if !c.Webhooks {
		settings.Webhooks = nil
	}
	if !c.GPIO {
		settings.GPIO = configs.GPIO{}
	}
}

// stepAside gives a replay a name and an outbox of its own if a daemon is running, so that
// it neither sets off that daemon's automations nor marks it offline when it ends.
func stepAside(ctx context.Context, app *app, options *daemon.Options) (tidy func(), err error) {
	running, err := app.daemonClient(ctx)
	if running == nil {
		return func() {}, err
	}
	defer running.Close()
	aside := func(s *configs.Settings) { s.Device, s.MQTT.HomeAssistant.Discovery = s.Device+"-replay", false }
	if err := adjust(options, "--camera", aside); err != nil {
		return nil, err
	}
	app.log.Info("a daemon is running, so this replay reports under another name", "device", options.Settings.Device)
	options.OutboxDir, err = os.MkdirTemp("", "edged-replay")
	return func() { _ = os.RemoveAll(options.OutboxDir) }, err
}

// replayed is a source that shows its progress, and opens a folder's files with the caller's rights.
type replayed struct {
	capture.Source

	app      *app
	progress func(done, total int)
}

func (r replayed) Read() (frame picture.Frame, err error) {
	err = r.app.asCaller(func() error { frame, err = r.Source.Read(); return err })
	r.progress(frame.Index+1, 0)
	return frame, err
}
