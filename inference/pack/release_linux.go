package pack

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ReleaseBuiltIn lets the built-in matrices leave memory, once a model has its own copy. If they are read again, they
// come back from the binary.
func ReleaseBuiltIn() {
	page := os.Getpagesize()
	pages := builtInTrained[-uintptr(unsafe.Pointer(&builtInTrained[0]))%uintptr(page):]
	_ = unix.Madvise(pages[:len(pages)/page*page], unix.MADV_DONTNEED) // failing costs only memory
}
