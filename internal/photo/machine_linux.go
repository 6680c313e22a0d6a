package photo

import (
	"os"

	"golang.org/x/sys/unix"
)

// ownExecutable stays valid while a package upgrade replaces the file.
func ownExecutable() string { return "/proc/self/exe" }

func machineMemory() int64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // on failure, zero leads to the smallest allowance
	return int64(info.Totalram) * int64(info.Unit)
}

// volunteerForOOMKiller makes the kernel end this process, not the daemon, if memory runs out
// before our own limit is reached, as in a tight container.
func volunteerForOOMKiller() {
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
}
