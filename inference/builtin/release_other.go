//go:build !linux

package builtin

// release does nothing on this system.
func release() {}
