package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"edged/daemon/service"
	"edged/device"
	"edged/inference/pack"
	"edged/internal/disk"
	"edged/internal/event"
)

const (
	// An update keeps a download beside the pack in use and the one before it.
	comfortableSpace = 3 * pack.MaxSize
	leastSpace       = 16 << 20
	// throttling is where a Pi begins to slow itself down, in °C.
	throttling = 80
)

func (e *examination) checkDisk(context.Context) {
	dir := e.Settings.Data
	var system unix.Statfs_t
	// A data folder that is yet to be made is judged by the nearest one above it.
	for errors.Is(unix.Statfs(dir, &system), fs.ErrNotExist) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	e.noteDisk(uint64(system.Bsize)*system.Bavail, tryWriting(dir))
}

func (e *examination) noteDisk(free uint64, writing error) {
	dir := e.Settings.Data
	switch fleeting := disk.CheckLasts(dir); {
	case errors.Is(writing, fs.ErrPermission):
		e.note("disk", Failed, "this user may not write to %s; use sudo, or name another folder with --data", dir)
	case errors.Is(writing, unix.EROFS):
		e.note("disk", Failed, "%s is read-only; turn the overlay file system off or, if the SD card is worn out, replace it", dir)
	case writing != nil:
		e.note("disk", Failed, "cannot write to %s (%v); check the disk, or name another folder with --data", dir, writing)
	case service.Frozen(dir) != nil:
		e.note("disk", Failed, "the service refuses changes: %v", fleeting)
	case fleeting != nil:
		e.note("disk", Warning, "%v", fleeting)
	case free < leastSpace:
		e.note("disk", Failed, "only %d MB are free for %s; make room, or enrolments and events cannot be saved", free>>20, dir)
	case free < comfortableSpace:
		e.note("disk", Warning, "only %d MB are free for %s; make room, or a model update may not fit", free>>20, dir)
	default:
		e.note("disk", OK, "%.1f GB are free for %s", float64(free)/(1<<30), dir)
	}
}

// tryWriting goes all the way to the disk: a worn-out card fails only there.
func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, ".edged-doctor")
	if err != nil {
		return err
	}
	_, err = file.WriteString("test")
	return errors.Join(err, file.Sync(), file.Close(), os.Remove(file.Name()))
}

func (e *examination) checkClock(context.Context) {
	now := time.Now().Format("2006-01-02 15:04 MST")
	if event.ClockSynced() {
		e.note("clock", OK, "%s, synchronised", now)
		return
	}
	e.note("clock", Warning, "%s, not synchronised, so event times may be wrong and certificates may be refused; "+
		"connect the network and run sudo timedatectl set-ntp true", now)
}

func (e *examination) checkTemperature(context.Context) {
	switch celsius, hasSensor := device.Temperature(); {
	case hasSensor && celsius >= throttling:
		e.note("temperature", Warning, "%.0f °C, at which a Pi slows down; add a heat sink, or keep it out of the sun", celsius)
	case hasSensor:
		e.note("temperature", OK, "%.0f °C", celsius)
	}
}
