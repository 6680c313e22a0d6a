package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// CheckLasts returns an error if what is written to a folder, which need not exist yet, is gone at the next boot.
func CheckLasts(dir string) error {
	path, _ := filepath.Abs(dir)
	var system unix.Statfs_t
	for errors.Is(unix.Statfs(path, &system), fs.ErrNotExist) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	switch kind := uint32(system.Type); {
	case system.Flags&unix.ST_RDONLY != 0:
	case kind == unix.OVERLAYFS_SUPER_MAGIC && looksLikeMemory(&system):
		return inMemory(dir, "turn the overlay file system off with raspi-config and reboot, or move the data folder to a writable disk")
	case (kind == unix.TMPFS_MAGIC || kind == unix.RAMFS_MAGIC) && !isTemporary(path):
		return inMemory(dir, "move the data folder to a disk")
	}
	return nil
}

// looksLikeMemory judges an overlay's upper layer, whose sizes statfs gives. Its type cannot be
// looked up: one that the initramfs mounted has no path. Unlike a disk, a tmpfs reserves no blocks and fits in memory.
func looksLikeMemory(overlay *unix.Statfs_t) bool {
	var machine unix.Sysinfo_t
	return unix.Sysinfo(&machine) == nil && overlay.Bfree == overlay.Bavail &&
		overlay.Blocks*uint64(overlay.Bsize) <= uint64(machine.Totalram)*uint64(machine.Unit) //nolint:unconvert,nolintlint // Totalram has 32 bits on armv7.
}

// isTemporary reports whether a path lies in the system's temporary folder, where nothing is expected to last.
func isTemporary(path string) bool {
	for _, temp := range []string{"/tmp", filepath.Clean(os.TempDir())} {
		var own, temps unix.Stat_t
		if strings.HasPrefix(path+"/", temp+"/") && unix.Stat(path, &own) == nil && unix.Stat(temp, &temps) == nil && own.Dev == temps.Dev {
			return true
		}
	}
	return false
}

func inMemory(dir, advice string) error {
	return fmt.Errorf("%s is kept only in memory, so at the next boot enrolments vanish and erased people return; %s", dir, advice)
}
