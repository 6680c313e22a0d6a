package builtin

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// release lets the built-in matrices leave memory, once a model has its own copy. If they are read again, they
// come back from the binary.
func release() {
	page := os.Getpagesize()
	pages := trained[-uintptr(unsafe.Pointer(&trained[0]))%uintptr(page):]
	_ = unix.Madvise(pages[:len(pages)/page*page], unix.MADV_DONTNEED) // failing costs only memory
}
