package main

import "edged/device"

// idlePinsCmd is what the systemd unit runs after the daemon, however that ended.
type idlePinsCmd struct{}

func (*idlePinsCmd) Run(app *app) error {
	settings, err := app.settings()
	if err != nil {
		return err
	}
	return device.IdlePins(settings.GPIO, device.SystemPins())
}
