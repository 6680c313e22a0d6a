//go:build standin

package builtin

import (
	_ "embed" // For the trained part.

	"edged/inference/networks"
	"edged/internal/testkit/standin"
)

// Where the makers' networks cannot be had, `make test` builds with the tag standin. No program for use is built so.
//
//go:embed testdata/released.bin
var trained []byte

// StandIn reports that this is the build for tests whose built-in pack is the released one of format 2.
const StandIn = true

// Networks are the files that the built-in pack needs.
func Networks() networks.Sources { return standin.Networks() }
