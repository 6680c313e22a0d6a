//go:build !linux

package event

// ClockSynced reports whether a time service has set the system clock. Only
// Linux is asked; elsewhere nothing vouches for it.
func ClockSynced() bool { return false }
