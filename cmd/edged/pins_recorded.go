//go:build recordpins

package main

import (
	"encoding/json"
	"os"
	"time"

	"edged/device"
	"edged/device/devicetest"
)

// daemonPins gives the browser tests a board with one pin, whose levels so far are kept in the file that RECORDED_PIN names.
func daemonPins() device.Pins {
	const name = "GPIO17"
	pins := devicetest.NewPins(name)
	go func() {
		for written := 0; ; time.Sleep(20 * time.Millisecond) {
			if levels := pins.Levels(name); len(levels) > written {
				text, _ := json.Marshal(levels) // switches cannot fail
				if os.WriteFile(os.Getenv("RECORDED_PIN"), text, 0o600) == nil {
					written = len(levels)
				}
			}
		}
	}()
	return pins
}
