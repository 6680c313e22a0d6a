package event

import "golang.org/x/sys/unix"

// ClockSynced reports whether a time service has set the system clock. It asks
// the kernel, so it works alike with timesyncd, chrony and ntpd.
func ClockSynced() bool {
	// The kernel lets its error estimate grow to this value, in microseconds,
	// when nobody adjusts the clock. timedatectl applies the same test; the
	// STA_UNSYNC flag is no guide, since chrony sets it unless rtcsync is on.
	const neverAdjusted = 16_000_000
	var clock unix.Timex
	_, err := unix.Adjtimex(&clock)
	return err == nil && clock.Maxerror < neverAdjusted
}
