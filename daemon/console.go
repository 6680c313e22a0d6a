package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"edged/configs"
	"edged/console"
	"edged/console/api"
	"edged/daemon/service"
	"edged/device"
	"edged/internal/area"
	"edged/internal/picture"
)

// photosAtOnce bounds the memory and the cores that uploads take from the cameras.
const photosAtOnce = 2

// startConsole serves the socket and the web page, and returns the link that signs in to it.
func (d *daemon) startConsole() (link string, err error) {
	if d.gallery == nil {
		return "", nil
	}
	people := service.NewGallery(d.gallery, d.Settings.Recognition, photosAtOnce)
	options := console.Options{
		DataDir:  d.Settings.Data,
		Board:    device.Name(),
		Settings: d.Settings.Console,
		Gallery:  people,
		Models:   service.NewModels(d.updater, d.Settings.Data),
		Device:   controls{d, people},
		Monitor:  d.monitor,
		Log:      d.Log,
	}
	server, err := console.Listen(options)
	if errors.Is(err, syscall.EADDRINUSE) && options.Settings.Listen == configs.Default().Console.Listen {
		// Nobody asked for this port, so its being taken is no reason to stop recognising.
		d.noteFault(fmt.Sprintf("the web console is off, because another program listens on %s; set console.listen", options.Settings.Listen))
		options.Settings.Listen = ""
		server, err = console.Listen(options)
	}
	if err != nil {
		return "", err
	}
	d.parts.start("console", server.Serve)
	if server.URL() == "" {
		return "", nil
	}
	d.Log.Info("the console is open; sign in with `edged token --link`", "url", server.URL())
	return server.SignInLink(), nil
}

// controls implements [api.Device].
type controls struct {
	*daemon

	people *service.Gallery
}

func (c controls) System(context.Context) api.System {
	status := c.gallery.Status()
	system := api.System{
		Device: c.Settings.Device, Version: c.Version, Armed: c.panel.Armed(), People: status.People, PendingPhotos: status.Pending,
		Celsius: temperature(), Warnings: c.problems(),
	}
	if status.Damage != nil {
		system.Damage = status.Damage.String()
	}
	for _, camera := range c.cameras {
		health := camera.health()
		shown := api.Camera{Name: camera.settings.Name, Online: works(health), Error: health.Problem, Dropped: uint64(health.Dropped), Untracked: camera.untracked.Load(), Areas: c.areas.of(camera.settings)}
		system.Cameras = append(system.Cameras, shown)
	}
	if c.reporter != nil {
		health := c.reporter.Health()
		system.Broker = &api.Broker{URL: c.Settings.MQTT.URL.String(), Connected: health.Connected, Error: health.Problem, Waiting: health.Waiting, Lost: health.Dropped}
		if health.DiskProblem != "" {
			system.Warnings = append(system.Warnings, health.DiskProblem)
		}
	}
	for _, pin := range c.panel.Outputs() {
		system.Pins = append(system.Pins, api.Pin{Name: pin.Name, Purpose: pin.Purpose, Error: pin.Problem})
	}
	return system
}

func (c controls) SetAreas(_ context.Context, name string, drawn area.Set) error {
	i := slices.IndexFunc(c.cameras, func(camera *camera) bool { return camera.settings.Name == name })
	if i < 0 {
		return api.Refusal(api.CodeNotFound, fmt.Errorf("there is no camera called %q", name))
	}
	if err := configs.CheckShapes(drawn); err != nil {
		return api.Refusal(api.CodeInvalid, err)
	}
	if err := service.Frozen(c.Settings.Data); err != nil {
		return api.Refusal(api.CodeConflict, fmt.Errorf("nothing was changed: %w", err))
	}
	if err := c.areas.save(c.cameras[i].settings, drawn); err != nil {
		return err
	}
	c.cameras[i].areasChanged.Store(true)
	return nil
}

func (c controls) TestPin(_ context.Context, name string) error {
	err := c.panel.Test(name)
	if errors.Is(err, device.ErrNoSuchPin) {
		return api.Refusal(api.CodeNotFound, err)
	}
	return err
}

func (c controls) SetArmed(_ context.Context, armed bool) error { return c.panel.SetArmed(armed) }

func (c controls) NotThisPerson(ctx context.Context, who string, crop *picture.Picture) (api.Person, error) {
	return c.people.NotThisPerson(ctx, who, crop)
}

func (c controls) CheckForUpdate(context.Context) error {
	if c.Settings.Updates.URL == "" || !c.updatesOn() {
		return api.Refusal(api.CodeConflict, errors.New("updates are off; they need updates.url and updates.keys in the settings, and no fixed pack"))
	}
	c.updater.CheckNow()
	return nil
}
