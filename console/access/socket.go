package access

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

const (
	socketName = "edged.sock"
	// maxSocketPath is a little under what a socket address holds.
	maxSocketPath = 100
)

// ListenSocket opens the socket through which commands reach the daemon. It asks for no token:
// only the owner of the data folder can open it. The caller must hold the gallery's lock, since
// a socket left by an earlier daemon is replaced.
func ListenSocket(dataDir string) (net.Listener, error) {
	folder, err := makeFolder(dataDir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(folder, socketName)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := atSocket(folder, func(address string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: address, Net: "unix"})
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	socket := socketListener{listener, path}
	if err := os.Chmod(path, 0o600); err != nil {
		_ = socket.Close()
		return nil, err
	}
	return socket, nil
}

// DialSocket connects to the daemon that uses dataDir.
func DialSocket(ctx context.Context, dataDir string) (net.Conn, error) {
	return atSocket(folderIn(dataDir), func(address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", address)
	})
}

// atSocket calls use with an address of the socket that is short enough, however deep the folder.
func atSocket[T any](folder string, use func(address string) (T, error)) (T, error) {
	path := filepath.Join(folder, socketName)
	if len(path) <= maxSocketPath && filepath.IsAbs(path) {
		return use(path)
	}
	open, err := os.Open(folder)
	if err != nil {
		var none T
		return none, err
	}
	defer open.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", open.Fd(), socketName))
}

// socketListener removes the socket by its real path, which its address may not be.
type socketListener struct {
	net.Listener
	path string
}

func (l socketListener) Close() error {
	if err := l.Listener.Close(); err != nil {
		return err
	}
	return os.Remove(l.path)
}
