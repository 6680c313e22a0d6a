package daemon

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"edged/capture"
	"edged/configs"
	"edged/console/api"
	"edged/daemon/service"
	"edged/device"
	"edged/internal/area"
)

// An edit makes new settings of the ones in use.
type edit func(*configs.Layers) (*configs.Layers, error)

// editRequest goes to Run's goroutine, which makes one change at a time.
type editRequest struct {
	edit edit
	done chan error
}

// change waits until an edit is saved and in use.
func (d *daemon) change(ctx context.Context, e edit) error {
	request := editRequest{e, make(chan error, 1)}
	select {
	case d.edits <- request:
		return <-request.done
	case <-ctx.Done():
		return ctx.Err()
	}
}

// serveEdit returns the daemon that runs from now on. Its error means that none can.
func (d *daemon) serveEdit(ctx context.Context, request editRequest) (*daemon, error) {
	before := d.layers.Load()
	after, err := request.edit(before)
	if err == nil {
		err = d.admit(before, after)
	}
	if err == nil {
		err = after.Save()
	}
	if err != nil {
		request.done <- err
		return d, nil //nolint:nilerr // The refusal is the caller's; the daemon runs on.
	}
	d.layers.Store(after)
	if before.OnlyShapesDiffer(after) {
		d.useAreas(after.Settings())
		request.done <- nil
		return d, nil
	}

	d.Log.Info("the settings have changed; applying them")
	next, refused := d.restart(ctx)
	for _, camera := range before.ChangedCameras(after) {
		d.aim.Forget(camera)
	}
	if refused != nil {
		// What cannot start now would keep the daemon from starting after a reboot, too.
		err = before.Save()
		d.layers.Store(before)
		var failed error
		if next, failed = next.restart(ctx); failed != nil && ctx.Err() == nil {
			err = errors.Join(err, failed)
		}
		refused = api.Refusal(api.CodeInvalid, fmt.Errorf("nothing was changed: %w", refused))
	}
	request.done <- refused
	return next, err
}

// admit refuses what can be seen to fail without stopping anything.
func (d *daemon) admit(before, after *configs.Layers) error {
	if err := service.Frozen(d.Settings.Data); err != nil {
		return api.Refusal(api.CodeConflict, fmt.Errorf("nothing was changed: %w", err))
	}
	settings := after.Settings()
	if d.Replay != nil && len(before.ChangedCameras(after)) > 0 {
		return api.Refusal(api.CodeConflict, errors.New("a replay or the demo stands in for the cameras, so only zones and masks can be changed"))
	}
	for _, camera := range settings.Cameras {
		if _, err := capture.NewCamera(camera, capture.Trust{}, d.Log); err != nil && d.Replay == nil {
			return api.Refusal(api.CodeInvalid, err)
		}
	}
	if err := device.CheckPins(settings.GPIO, d.Pins); err != nil {
		return api.Refusal(api.CodeInvalid, err)
	}
	return nil
}

// restart stops the parts and starts new ones on the current layers. Requests to the console wait meanwhile.
func (d *daemon) restart(ctx context.Context) (*daemon, error) {
	d.server.Hold()
	stopped := d.parts.stopParts()
	next := &daemon{Options: d.Options, lasting: d.lasting, parts: d.kept.branch(), faults: slices.Clone(d.keptFaults)}
	next.Settings = d.layers.Load().Settings()
	if stopped != nil {
		d.Log.Error("a part did not stop cleanly", "error", stopped)
	}
	return next, next.start(ctx)
}

// useAreas hands new zones and masks to the watchers, which take them between two frames.
func (d *daemon) useAreas(settings configs.Settings) {
	for _, c := range d.cameras {
		i := slices.IndexFunc(settings.Cameras, func(s configs.Camera) bool { return s.Name == c.settings.Name })
		c.areas.Store(new(settings.Cameras[i].Areas()))
		c.areasChanged.Store(true)
	}
}

// settingsControls implements [api.Settings].
type settingsControls struct{ *daemon }

func (c settingsControls) Current(context.Context) api.SettingsState { return stateOf(c.layers.Load()) }

func stateOf(layers *configs.Layers) api.SettingsState {
	state := api.SettingsState{Values: layers.Shown(), Origins: layers.Origins(), Fixed: layers.Fixed()}
	text, _ := json.Marshal(state.Values) // checked numbers, text and switches cannot fail
	state.Revision = fmt.Sprintf("%.8x", sha256.Sum256(text))
	return state
}

func (c settingsControls) Change(ctx context.Context, changes map[string]any, revision string) error {
	return c.change(ctx, func(layers *configs.Layers) (*configs.Layers, error) {
		if revision != "" && revision != stateOf(layers).Revision {
			return nil, api.Refusal(api.CodeConflict, errors.New("the settings have just been changed elsewhere; look at them and try again"))
		}
		return coded(layers.Change(changes))
	})
}

func (c settingsControls) Listen(ctx context.Context, address string) error {
	return c.change(ctx, func(layers *configs.Layers) (*configs.Layers, error) { return coded(layers.WithListen(address)) })
}

func (c controls) SetAreas(ctx context.Context, name string, drawn area.Set) error {
	if !slices.ContainsFunc(c.cameras, func(camera *camera) bool { return camera.settings.Name == name }) {
		return api.Refusal(api.CodeNotFound, fmt.Errorf("there is no camera called %q", name))
	}
	return c.change(ctx, func(layers *configs.Layers) (*configs.Layers, error) { return coded(layers.WithAreas(name, drawn)) })
}

func coded(layers *configs.Layers, err error) (*configs.Layers, error) {
	switch {
	case errors.Is(err, configs.ErrFixed):
		return nil, api.Refusal(api.CodeConflict, err)
	case err != nil:
		return nil, api.Refusal(api.CodeInvalid, err)
	}
	return layers, nil
}
