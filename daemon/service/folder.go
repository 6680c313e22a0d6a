package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"edged/configs"
	"edged/console/client"
	"edged/gallery"
	"edged/internal/disk"
)

// Patience is how long a command waits for another to let go of the data folder.
const Patience = 30 * time.Second

// ViaDaemonOr calls remote if a daemon uses the data folder, and local if none does. While local finds the folder
// busy it asks again, since the holder may be another command or a daemon that is still starting. It calls waiting once if that takes long.
func ViaDaemonOr(ctx context.Context, dataDir string, waiting func(), remote func(*client.Client) error, local func() error) error {
	for start, told := time.Now(), false; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		daemon, err := client.Dial(ctx, dataDir)
		if err == nil {
			defer daemon.Close()
			return remote(daemon)
		} else if !errors.Is(err, client.ErrNoDaemon) {
			return err
		}
		switch err, waited := local(), time.Since(start); {
		case !errors.Is(err, gallery.ErrBusy):
			return err
		case waited > Patience:
			return fmt.Errorf("another edged has been using %s for %s; try again when it has finished", dataDir, Patience)
		case waited > 2*time.Second && !told:
			told = true
			waiting()
		}
	}
	return ctx.Err()
}

// Snapshot is [gallery.Snapshot] that also works beside a daemon, which streams a copy.
func Snapshot(ctx context.Context, o gallery.Options, progress gallery.Progress) (index *gallery.Index, err error) {
	waiting := func() {
		if o.Log != nil {
			o.Log.Info("waiting for another edged to finish with the data folder")
		}
	}
	err = ViaDaemonOr(ctx, o.Dir, waiting, func(daemon *client.Client) error {
		return Pipe(func(w io.Writer) error { return daemon.CopyGallery(ctx, o.Model.ID(), w) },
			func(r io.Reader) error { index, err = gallery.ReadCopy(ctx, r, o.Model, progress); return err })
	}, func() error { index, err = gallery.Snapshot(ctx, o, progress); return err })
	return index, err
}

// Pipe runs write and read together. If write fails first, read gets its error.
func Pipe(write func(io.Writer) error, read func(io.Reader) error) error {
	r, w := io.Pipe()
	var writing sync.WaitGroup
	defer writing.Wait()
	defer r.Close()
	writing.Go(func() { w.CloseWithError(write(w)) })
	return read(r)
}

// Frozen is why a data folder takes no changes, or nil. The installed service refuses those that the next
// boot would undo, since nobody reads its warnings. Whoever chose another folder is only warned.
func Frozen(dataDir string) error {
	// systemd sets the variable for the service, whichever folder that uses.
	if filepath.Clean(dataDir) != configs.SystemData && os.Getenv("NOTIFY_SOCKET") == "" {
		return nil
	}
	return disk.CheckLasts(dataDir)
}
