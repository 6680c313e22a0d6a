//go:build !linux

package builtin

// Release does nothing on this system.
func Release() {}
