package main

import (
	"testing"

	"edged/internal/testkit/lan"
)

// TestSetup has a network of its own, since the console then listens on all that there are.
func TestSetup(t *testing.T) {
	lan.Run(t, []string{"unused.local"}, func() { runScripts(t, "testdata/setup") })
}
