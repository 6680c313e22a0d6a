//go:build qemu

package outbox

import (
	"flag"
	"testing"

	"edged/internal/testkit/crash"
	"edged/internal/testkit/vm"
)

var crashes = flag.Int("crashes", 20, "how often the power is cut")

func TestPowerCutsLoseNoEvent(t *testing.T) {
	options := vm.Options{
		Files:  map[string]string{"/worker": vm.BuildTests(t, "arm64", "edged/report/outbox")},
		Disk:   vm.NewDisk(t, 64, ""),
		Script: "/worker -test.run='^TestGuestChurn$'",
	}
	crash.Repeatedly(t, *crashes, func() (func() (string, bool), func()) {
		machine := vm.Boot(t, options)
		return machine.Line, machine.CutPower
	})
}
