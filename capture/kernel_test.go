//go:build qemu

package capture_test

import (
	"testing"

	"edged/internal/testkit/vm"
)

func TestV4L2OnARealKernel(t *testing.T) {
	vm.RunGuestTests(t, "edged/capture", vm.Options{Modules: []string{"vivid node_types=1 num_inputs=1 input_types=0"}})
}
