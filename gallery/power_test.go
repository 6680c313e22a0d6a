//go:build qemu

package gallery

import (
	"testing"

	"edged/internal/testkit/crash"
	"edged/internal/testkit/vm"
)

// A killed process hides a missing sync, because the kernel still writes what it was given. A killed machine does not.
func TestPowerCutsLoseNothing(t *testing.T) {
	options := vm.Options{
		Files:  map[string]string{"/worker": vm.BuildTests(t, "arm64", "edged/gallery")},
		Disk:   vm.NewDisk(t, 64, ""),
		Script: "/worker -test.run='^TestChurn$' -no-model -churn /disk/data",
	}
	crash.Repeatedly(t, *crashes, func() (func() (string, bool), func()) {
		machine := vm.Boot(t, options)
		return machine.Line, machine.CutPower
	})
}
