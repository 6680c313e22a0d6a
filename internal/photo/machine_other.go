//go:build !linux

package photo

import "os"

func ownExecutable() string {
	path, _ := os.Executable() // starting the child reports a failure
	return path
}

// machineMemory assumes a desktop computer.
func machineMemory() int64 { return 4 << 30 }

func volunteerForOOMKiller() {}
