package main

import (
	"context"
	"errors"
	"io"

	"edged/configs"
	"edged/fleet"
)

type fleetKeygenCmd struct {
	File string `arg:"" help:"Where to write the key. An existing file is never replaced."`
}

func (c *fleetKeygenCmd) Run(app *app) error {
	// Even another key is not replaced: it may be the only copy.
	kind := fileKind{"empty", 0o600, func(io.Reader) bool { return false }}
	err := app.writeFile(c.File, kind, func(w io.Writer) error {
		_, err := w.Write(fleet.NewKeyFile())
		return err
	})
	if err != nil {
		return err
	}
	return app.printf(map[string]string{"file": c.File}, "Wrote %s. Copy it to each device, keep it secret, and name it in fleet.key_file", oneLine(c.File))
}

type fleetForgetCmd struct {
	Device string `arg:"" help:"A device that is retired or lost."`
}

func (c *fleetForgetCmd) Run(ctx context.Context, app *app, parent *fleetCmd) error {
	settings, key, err := parent.open(app)
	if err != nil {
		return err
	}
	if key == nil {
		return errNoFleetKey
	}
	if err := fleet.Forget(ctx, key, settings, c.Device); err != nil {
		return err
	}
	return app.printf(map[string]string{"device": c.Device}, "No receipt is awaited from %s until it is heard again. Only a new key shuts it out", c.Device)
}

var errNoFleetKey = errors.New("no gallery is shared; set fleet.key_file to a key from `edged fleet keygen`")

// open returns the broker's settings, and the fleet's key if one is set.
func (c *fleetCmd) open(app *app) (configs.MQTT, *fleet.Key, error) {
	settings, err := app.settings(configs.Flag{Name: "--mqtt", Setting: "mqtt.url", Value: c.MQTT})
	switch {
	case err != nil:
		return configs.MQTT{}, nil, err
	case settings.MQTT.URL == "":
		return configs.MQTT{}, nil, errors.New("no broker is set; give --mqtt mqtt://host or set mqtt.url")
	case settings.Fleet.KeyFile == "":
		return settings.MQTT, nil, nil
	}
	key, err := fleet.ReadKey(settings.Fleet.KeyFile)
	return settings.MQTT, key, err
}
