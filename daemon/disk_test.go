//go:build proof

package daemon

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"edged/configs"
	"edged/internal/people"
	"edged/internal/testkit/mosquitto"
)

// This test mounts a file system, so `make test-privileged` runs it in a user namespace.
func TestDiskFailureLeavesRecognitionRunning(t *testing.T) {
	for name, spoil := range map[string]func(dir string) error{
		"full": func(dir string) error {
			if err := os.WriteFile(filepath.Join(dir, "filler"), make([]byte, 4<<20), 0o600); !errors.Is(err, unix.ENOSPC) {
				return errors.Join(errors.New("the disk is not full"), err)
			}
			return nil
		},
		"read-only": func(dir string) error { return unix.Mount("", dir, "", unix.MS_REMOUNT|unix.MS_RDONLY, "") },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, unix.Mount("test", dir, "tmpfs", 0, "size=4m"))
			t.Cleanup(func() { must(t, unix.Unmount(dir, 0)) })
			broker := mosquitto.Start(t)
			heard := broker.Subscribe("edged/porch/#")
			r := newRig(t, dir)
			r.Settings.MQTT.URL, r.Settings.Console.Listen = configs.URL(broker.URL), "127.0.0.1:0"
			r.film(people.Ada)
			must(t, spoil(dir))

			r.start()
			heard.WaitFor("", `"event_type":"known"`)
			r.await("the chime", func() bool { return len(r.pins.Levels(chime)) >= 3 })
		})
	}
}
