//go:build !linux

package pack

// ReleaseBuiltIn does nothing on this system.
func ReleaseBuiltIn() {}
