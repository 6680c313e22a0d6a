package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"edged/configs"
	"edged/report"
)

type fleetCmd struct {
	MQTT string `name:"mqtt" placeholder:"URL" help:"Broker to ask, instead of mqtt.url."`
}

func (c *fleetCmd) Run(ctx context.Context, app *app) error {
	settings, err := app.settings(configs.Flag{Name: "--mqtt", Setting: "mqtt.url", Value: c.MQTT})
	if err != nil {
		return err
	}
	if settings.MQTT.URL == "" {
		return errors.New("no broker is set; give --mqtt mqtt://host or set mqtt.url")
	}
	devices, err := report.Fleet(ctx, settings.MQTT)
	if err != nil {
		return err
	}
	if len(devices) == 0 {
		app.warnf("the broker knows no device under %s/; if it should, check mqtt.prefix and that this user may read %[1]s/#", settings.MQTT.Prefix)
		return nil
	}
	if err := printFleet(app, devices); err != nil {
		return err
	}
	for _, d := range devices {
		if d.DuplicateID {
			app.warnf("duplicate id: more than one device calls itself %s; give each its own device setting", d.Name)
		}
	}
	return nil
}

func printFleet(app *app, devices []report.Device) error {
	if app.JSON {
		for _, d := range devices {
			if err := app.printf(d, ""); err != nil {
				return err
			}
		}
		return nil
	}
	table := tabwriter.NewWriter(app.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "DEVICE\tSTATUS\tPACK\tUPDATE\tCAMERAS\tLAST ERROR")
	for _, d := range devices {
		fmt.Fprintln(table, strings.Join(fleetRow(d), "\t"))
	}
	return table.Flush()
}

func fleetRow(d report.Device) []string {
	status := "offline"
	if d.Online {
		status = "online"
	}
	if d.DuplicateID {
		status += ", duplicate id"
	}
	update, faults := "off", d.Problems
	if d.Update != nil {
		update = string(d.Update.State)
		if d.Update.Busy() {
			update = fmt.Sprintf("%s %d%%", update, d.Update.Percent)
		}
		if d.Update.Error != "" {
			faults = append([]string{d.Update.Error}, faults...)
		}
	}
	working := 0
	for _, camera := range d.Cameras {
		if camera.Online {
			working++
		} else if camera.Problem != "" {
			faults = append(faults, "camera "+camera.Name+": "+camera.Problem)
		}
	}
	// The texts come from the broker, and must not steer the terminal.
	return []string{
		d.Name, status, fmt.Sprint(d.ModelVersion), oneLine(update),
		fmt.Sprintf("%d/%d", working, len(d.Cameras)), cmp.Or(oneLine(strings.Join(faults, "; ")), "-"),
	}
}
