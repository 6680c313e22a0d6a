//go:build !linux

package disk

// CheckLasts knows only Linux's file systems.
func CheckLasts(string) error { return nil }
