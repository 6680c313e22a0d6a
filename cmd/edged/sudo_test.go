//go:build proof

package main

import "testing"

// TestSudo needs root and a second user, so `make test-privileged` runs it in a user namespace if need be.
func TestSudo(t *testing.T) { runScripts(t, "testdata/sudo") }
