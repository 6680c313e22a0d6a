//go:build qemu

package device_test

import (
	"testing"

	"edged/internal/testkit/vm"
)

func TestGPIOOnARealKernel(t *testing.T) {
	vm.RunGuestTests(t, "edged/device", vm.Options{Script: "mount -t tracefs none /sys/kernel/tracing"})
}
