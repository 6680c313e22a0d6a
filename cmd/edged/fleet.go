package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"edged/configs"
	"edged/console/api"
	"edged/fleet"
	"edged/report"
)

type fleetCmd struct {
	MQTT string `name:"mqtt" placeholder:"URL" help:"Broker to ask, instead of mqtt.url."`

	List   fleetListCmd   `cmd:"" default:"withargs" help:"List the devices on the broker, with their packs, errors and galleries."`
	Keygen fleetKeygenCmd `cmd:"" help:"Write a key with which devices share one gallery."`
	Forget fleetForgetCmd `cmd:"" help:"Stop waiting for a device that is gone for good."`
}

type fleetListCmd struct {
	Check bool `help:"Fail unless every device's gallery is current."`
}

// listedDevice is what the broker says of a device in the clear, and what the fleet knows of it.
type listedDevice struct {
	report.Device
	// Gallery is absent without a key, and for a device that the owner has had forgotten.
	Gallery *api.FleetDevice `json:"gallery,omitempty"`
}

func (c *fleetListCmd) Run(ctx context.Context, app *app, parent *fleetCmd) error {
	settings, key, err := parent.open(app)
	if err != nil {
		return err
	}
	if c.Check && key == nil {
		return errNoFleetKey
	}
	devices, err := listDevices(ctx, settings, key)
	if err != nil {
		return err
	}
	if len(devices) == 0 {
		app.warnf("the broker knows no device under %s/; if it should, check mqtt.prefix and that this user may read %[1]s/#", settings.Prefix)
	} else if err := printFleet(app, devices, key != nil); err != nil {
		return err
	}
	for _, d := range devices {
		if d.DuplicateID {
			app.warnf("duplicate id: more than one device calls itself %s; give each its own device setting", d.Name)
		}
	}
	if c.Check {
		return checkCurrent(devices)
	}
	return nil
}

func listDevices(ctx context.Context, settings configs.MQTT, key *fleet.Key) (devices []listedDevice, err error) {
	reported, err := report.Fleet(ctx, settings)
	for _, d := range reported {
		devices = append(devices, listedDevice{Device: d})
	}
	if err != nil || key == nil {
		return devices, err
	}
	members, err := fleet.Survey(ctx, key, settings)
	for _, m := range members {
		i, found := slices.BinarySearchFunc(devices, m.Device, func(d listedDevice, name string) int { return cmp.Compare(d.Name, name) })
		if !found {
			devices = slices.Insert(devices, i, listedDevice{Device: report.Device{Name: m.Device, Online: m.Online}})
		}
		devices[i].Gallery, devices[i].ModelVersion = new(api.FleetDevice(m)), cmp.Or(devices[i].ModelVersion, m.Pack)
	}
	return devices, err
}

func checkCurrent(devices []listedDevice) error {
	var behind []string
	current := 0
	for _, d := range devices {
		if d.Gallery != nil && d.Gallery.Current {
			current++
		} else if d.Gallery != nil {
			behind = append(behind, d.Name)
		}
	}
	switch {
	case len(behind) > 0:
		return fmt.Errorf("the gallery is not current on %s", oneLine(strings.Join(behind, ", ")))
	case current == 0:
		return errors.New("the broker knows no device that has this key")
	}
	return nil
}

func printFleet(app *app, devices []listedDevice, sharing bool) error {
	if app.JSON {
		for _, d := range devices {
			if err := app.printf(d, ""); err != nil {
				return err
			}
		}
		return nil
	}
	table := tabwriter.NewWriter(app.stdout, 0, 0, 2, ' ', 0)
	write := func(row, more []string) {
		if sharing {
			row = slices.Insert(row, len(row)-1, more...)
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	write([]string{"DEVICE", "STATUS", "PACK", "UPDATE", "CAMERAS", "LAST ERROR"}, []string{"PROGRAM", "LAST CONTACT", "GALLERY"})
	for _, d := range devices {
		if g := d.Gallery; g != nil && g.Problem != "" && !slices.Contains(d.Problems, g.Problem) {
			d.Problems = append(d.Problems, g.Problem)
		}
		write(fleetRow(d.Device), galleryColumns(d))
	}
	return table.Flush()
}

func galleryColumns(d listedDevice) []string {
	g, standing := d.Gallery, "current"
	switch {
	case g == nil:
		return []string{cmp.Or(oneLine(d.Version), "-"), "-", "forgotten"}
	case !g.Shares:
		return []string{cmp.Or(oneLine(d.Version), "-"), "-", "not shared"}
	case !g.Confirmed:
		standing = "erasure pending"
	case !g.Current:
		standing = "behind"
	}
	return []string{oneLine(g.Version), g.LastContact.Local().Format(time.DateTime), standing}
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
		oneLine(d.Name), status, fmt.Sprint(d.ModelVersion), oneLine(update),
		fmt.Sprintf("%d/%d", working, len(d.Cameras)), cmp.Or(oneLine(strings.Join(faults, "; ")), "-"),
	}
}
