package device

import (
	"os"
	"strings"
	"unsafe"

	"edged/configs"
)

// HidePasswords masks the credentials of any URL on this process's command
// line, which every user can read with ps. os.Args keeps the real text. Call it
// first in main, while os.Args still points at the memory that ps shows.
func HidePasswords() {
	for i, arg := range os.Args {
		masked := configs.URL(arg).String()
		if masked == arg {
			continue
		}
		os.Args[i] = strings.Clone(arg)
		shown := unsafe.Slice(unsafe.StringData(arg), len(arg))
		copy(shown, masked+strings.Repeat(" ", len(arg)))
	}
}
