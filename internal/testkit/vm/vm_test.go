//go:build qemu

package vm

import (
	"slices"
	"testing"
)

// The power-cut tests of other packages prove nothing unless a cut can lose data.
func TestAPowerCutLosesOnlyWhatWasNotSynced(t *testing.T) {
	disk := NewDisk(t, 32, "")
	m := Boot(t, Options{Disk: disk, Script: "echo kept >/disk/a; sync; echo lost >/disk/b; echo written; sleep 600"})
	m.Expect("written")
	m.CutPower()
	lines := Boot(t, Options{Disk: disk, Script: "cat /disk/b; cat /disk/a"}).Wait()
	if !slices.Contains(lines, "kept") || slices.Contains(lines, "lost") {
		t.Errorf("after the cut the disk holds %q", lines)
	}
}
