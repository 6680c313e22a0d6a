//go:build !standin

package builtin

import (
	_ "embed" // For the trained part.

	"edged/inference/networks"
)

//go:embed trained.bin
var trained []byte

// StandIn is set only in a build for tests. See standin.go.
const StandIn = false

// Networks are the files that the built-in pack needs.
func Networks() networks.Sources { return networks.Makers() }
