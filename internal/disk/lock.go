package disk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// ErrBusy means that another process holds the lock.
var ErrBusy = errors.New("in use by another edged process")

// Lock takes an advisory lock on a file or folder until it is closed, or returns ErrBusy.
func Lock(file *os.File, exclusive bool) error {
	how := unix.LOCK_SH
	if exclusive {
		how = unix.LOCK_EX
	}
	err := unix.Flock(int(file.Fd()), how|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return fmt.Errorf("%s is %w", file.Name(), ErrBusy)
	}
	return err
}

// AwaitLock is an exclusive [Lock] that waits for its turn. If ctx ends first, it returns ErrBusy.
func AwaitLock(ctx context.Context, path string) (io.Closer, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	for err = Lock(file, true); errors.Is(err, ErrBusy) && ctx.Err() == nil; err = Lock(file, true) {
		time.Sleep(20 * time.Millisecond)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
