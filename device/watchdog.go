package device

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
)

// stuckAfter is far more than the slowest Pi needs for a frame full of faces.
const stuckAfter = time.Minute

// Watchdog tells systemd that the daemon is ready, and then that it is not
// stuck. Waiting for a camera is not being stuck: a restart would not bring
// the camera back, and would disturb the others. Outside systemd it does nothing.
type Watchdog struct {
	log        *slog.Logger
	epoch      time.Time
	stuckAfter time.Duration

	mu      sync.Mutex
	workers []*Worker
}

// Worker is a goroutine that the watchdog watches.
type Worker struct {
	name      string
	epoch     time.Time
	busySince atomic.Int64 // nanoseconds after the epoch, plus one; 0 while idle
}

// NewWatchdog returns a watchdog with no workers.
func NewWatchdog(log *slog.Logger) *Watchdog {
	return &Watchdog{log: log, epoch: time.Now(), stuckAfter: stuckAfter}
}

// Watch adds an idle worker.
func (w *Watchdog) Watch(name string) *Worker {
	w.mu.Lock()
	defer w.mu.Unlock()
	worker := &Worker{name: name, epoch: w.epoch}
	w.workers = append(w.workers, worker)
	return worker
}

// Busy marks the start of work that must end soon.
func (w *Worker) Busy() { w.busySince.Store(int64(time.Since(w.epoch)) + 1) }

// Idle marks its end.
func (w *Worker) Idle() { w.busySince.Store(0) }

// Ready reports that the daemon has started.
func (w *Watchdog) Ready() { w.notify(daemon.SdNotifyReady) }

// Run pings systemd while no worker is stuck, until ctx ends.
func (w *Watchdog) Run(ctx context.Context) {
	var due <-chan time.Time
	if limit, err := daemon.SdWatchdogEnabled(false); err != nil {
		w.log.Warn("systemd's watchdog settings are malformed", "error", err)
	} else if limit > 0 {
		due = time.Tick(limit / 3)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-due:
		}
		if name, stuck := w.stuckWorker(); stuck {
			w.log.Error("a frame is stuck; systemd will restart the service", "camera", name)
		} else {
			w.notify(daemon.SdNotifyWatchdog)
		}
	}
}

func (w *Watchdog) stuckWorker() (name string, stuck bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, worker := range w.workers {
		if since := time.Duration(worker.busySince.Load()); since != 0 && time.Since(w.epoch)-since > w.stuckAfter {
			return worker.name, true
		}
	}
	return "", false
}

func (w *Watchdog) notify(state string) {
	if _, err := daemon.SdNotify(false, state); err != nil {
		w.log.Warn("cannot notify systemd", "error", err)
	}
}
