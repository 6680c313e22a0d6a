package ota

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"edged/internal/disk"
)

// slots is the folder of installed updates. Its listing is the only record of
// which pack is in use: the highest N.pack. A pack is therefore installed by
// one rename and rolled back by one removal, which works on a full disk too.
type slots string

func slotsIn(dataDir string) slots { return slots(filepath.Join(dataDir, "models")) }

func (s slots) path(name string) string { return filepath.Join(string(s), name) }

func (s slots) packPath(version int) string { return s.path(strconv.Itoa(version) + ".pack") }

// versions lists the installed versions, newest first.
func (s slots) versions() ([]int, error) {
	entries, err := os.ReadDir(string(s))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var versions []int
	for _, entry := range entries {
		version, _ := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".pack"))
		if s.packPath(version) == s.path(entry.Name()) {
			versions = append(versions, version)
		}
	}
	slices.Sort(versions)
	slices.Reverse(versions)
	return versions, err
}

// idle returns the path of the idle slot, which holds a pack until it has
// passed every check. What an earlier attempt left there stays only if it had the same name.
func (s slots) idle(name string) string {
	name += ".part"
	s.removeIf(func(other string) bool { return strings.HasSuffix(other, ".part") && other != name })
	return s.path(name)
}

// install moves the idle slot's pack into use, and keeps only one other to roll back to.
func (s slots) install(idle string, version, previous int) error {
	if err := os.Rename(idle, s.packPath(version)); err != nil {
		return err
	}
	if err := disk.SyncDir(string(s)); err != nil {
		_ = os.Rename(s.packPath(version), idle) // The caller goes back to the previous pack.
		return err
	}
	s.removeIf(func(name string) bool {
		return strings.HasSuffix(name, ".pack") && s.path(name) != s.packPath(version) && s.path(name) != s.packPath(previous)
	})
	return nil
}

func (s slots) remove(version int) error {
	if err := os.Remove(s.packPath(version)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot remove version %d: %w", version, err)
	}
	return disk.SyncDir(string(s))
}

// removeIf tidies up. What it cannot remove only takes room, until the next time.
func (s slots) removeIf(unwanted func(name string) bool) {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if unwanted(entry.Name()) {
			_ = os.Remove(s.path(entry.Name()))
		}
	}
}
