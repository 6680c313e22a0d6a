// Package daemon starts edged's parts, connects them, and stops them again.
//
// A frame goes from a camera through its watcher (watch.go); each change of a visit then goes to the pins,
// the broker, the console and the caller (announce.go). The rest is what those parts need of each other.
//
// A change of the settings stops the parts and starts new ones (settings.go), so no part needs to follow one.
package daemon

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"edged/capture"
	"edged/configs"
	"edged/console"
	"edged/console/aim"
	"edged/console/monitor"
	"edged/device"
	"edged/fleet"
	"edged/gallery"
	"edged/history"
	"edged/inference"
	"edged/internal/event"
	"edged/ota"
	"edged/report"
	"edged/report/webhook"
)

// Options describe a daemon. It uses every broker, pin and port that Settings names.
type Options struct {
	// Settings.Device must be set.
	Settings configs.Settings
	// Layers are what Settings came from. Without them, the console's layer goes over Settings as they are.
	Layers *configs.Layers
	// Version is the program's.
	Version string
	Packs   ota.Sources
	// Examples are faces that a new pack must tell apart.
	Examples func() ([]ota.Example, error)
	// Replay, if set, stands in for the first camera, and the daemon ends with it. Without a console,
	// a replay holds no lock on the gallery, so it can run beside another daemon.
	Replay capture.Source
	// Record adds a replay to the history, which holds the gallery too.
	Record bool
	// OutboxDir, if set, takes the waiting events instead of the data folder, where another daemon has its own.
	OutboxDir string
	Pins      device.Pins
	Log       *slog.Logger

	// Refitting, if set, follows the computing of templates that the gallery lacks for this model.
	Refitting gallery.Progress
	// OnNews gets every change of every visit, one at a time.
	OnNews func(event.News) error
	// OnReady, if set, is called once everything has started. The link is empty without a console.
	OnReady func(signInLink string)
}

// lockWait lets a command that is changing the gallery finish first.
const lockWait = 5 * time.Second

// lasting is what outlives a change of the settings: what is slow to make, and what others are connected to.
type lasting struct {
	kept       *lifecycle
	keptFaults []string
	started    bool
	layers     atomic.Pointer[configs.Layers]
	edits      chan editRequest

	index    func() *gallery.Index
	people   func() []gallery.Person
	gallery  *gallery.Gallery // nil in a replay without a console, as is updater
	updater  *ota.Updater
	monitor  *monitor.Monitor
	server   *console.Server
	watchdog *device.Watchdog
	aim      *aim.Judge
}

// daemon is the parts that run on one set of settings.
type daemon struct {
	Options
	*lasting

	parts *lifecycle

	panel    *device.Panel
	reporter *report.Reporter // nil without a broker
	history  *history.History // nil without a gallery
	fleet    *fleet.Fleet     // nil without a key
	hooks    []*webhook.Hook
	cameras  []*camera

	announcer
	attention

	faultsMu sync.Mutex
	faults   []string
}

// Run runs a daemon until ctx ends, its replay ends or a part fails. It returns once all parts have stopped.
func Run(ctx context.Context, o Options) (err error) {
	if len(o.Settings.Cameras) == 0 {
		return errors.New("no camera is configured; list one under cameras in the settings, or give --camera")
	}
	if o.Layers == nil {
		if o.Layers, err = configs.Over(o.Settings); err != nil {
			return err
		}
		o.Settings = o.Layers.Settings()
	}
	kept, running := newLifecycle(ctx)
	d := &daemon{Options: o, lasting: &lasting{kept: kept, edits: make(chan editRequest)}, parts: kept.branch()}
	d.layers.Store(o.Layers)

	err = d.start(running)
	for d.started = true; err == nil && running.Err() == nil; {
		select {
		case request := <-d.edits:
			d, err = d.serveEdit(running, request)
		case <-running.Done():
		}
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = nil
	}
	return errors.Join(err, d.parts.stop(), kept.stop())
}

// once makes a step of the first start alone. The parts that it starts, and the faults that it notes, last.
func (d *daemon) once(step func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if d.started {
			return nil
		}
		parts, noted := d.parts, len(d.faults)
		d.parts = d.kept
		err := step(ctx)
		d.parts, d.keptFaults = parts, append(d.keptFaults, d.faults[noted:]...)
		return err
	}
}

// start brings the parts up. They stop in reverse, so the cameras close their visits
// while the broker and the pins can still tell of them.
func (d *daemon) start(ctx context.Context) error {
	for _, step := range []func(context.Context) error{d.openCameras, d.startAttention, d.startPanel, d.once(d.openGallery), d.once(d.startLasting), d.startHistory, d.startWebhooks, d.startFleet, d.startReporter} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	for _, c := range d.cameras {
		c.feed = d.monitor.Camera(c.settings.Name)
	}
	d.connectReceivers()
	d.receivers = append(d.receivers, d.aim)
	link, err := d.startConsole()
	if err != nil {
		return err
	}
	d.startWatching(d.watchdog)
	if d.started {
		return nil
	}

	d.watchdog.Ready()
	if d.OnReady != nil {
		d.OnReady(link)
	}
	for _, problem := range d.listProblems(false) {
		d.Log.Warn(problem)
	}
	if d.Replay == nil {
		d.Log.Info("ready", "device", d.Settings.Device, "people", d.gallery.Status().People, "model", d.index().Model().Version())
	}
	return nil
}

func (d *daemon) startLasting(context.Context) error {
	d.monitor = monitor.New(d.index, d.Settings.Console.RecentVisits)
	d.startGalleryWork()
	d.aim = aim.New(func() *inference.Model { return d.index().Model() })
	if d.gallery != nil { // else there is no console to tell
		d.parts.start("aim", neverFails(d.aim.Run))
	}
	d.watchdog = device.NewWatchdog(d.Log)
	d.parts.start("watchdog", neverFails(d.watchdog.Run))
	if d.Replay == nil {
		if err := d.layers.Load().Prune(); err != nil {
			d.noteFault(err.Error())
		}
	}
	return nil
}

func (d *daemon) startPanel(context.Context) (err error) {
	d.panel, err = device.OpenPanel(device.PanelOptions{
		GPIO:    d.Settings.GPIO,
		Pins:    d.Pins,
		DataDir: d.Settings.Data,
		Log:     d.Log,
		OnWake:  d.setAwake,
	})
	if err != nil {
		return err
	}
	d.parts.start("pins", neverFails(d.panel.Run))
	return nil
}
