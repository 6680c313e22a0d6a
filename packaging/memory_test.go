//go:build qemu

package packaging

import (
	"os/exec"
	"path/filepath"
	"testing"

	"edged/internal/testkit/binary"
	"edged/internal/testkit/vm"
)

// onSmallMachine runs a script of testdata on a kernel with that much memory and no swap, among the files of dir.
func onSmallMachine(t *testing.T, megabytes int, dir, script string) {
	output(t, exec.Command("install", "-D", vm.Build(t, "arm64", "edged/cmd/edged"), filepath.Join(dir, "bin/edged")))
	output(t, exec.Command(binary.Path(t), "model", "fetch", "--to", filepath.Join(dir, "share/edged")))
	vm.Boot(t, vm.Options{
		Megabytes: megabytes,
		Disk:      vm.NewDisk(t, 512, dir),
		Files:     map[string]string{"/script": "testdata/" + script},
		Script:    "cd /disk && PATH=/disk/bin:$PATH EDGED_DATA=/disk/data sh -e /script",
	}).Wait()
}

// enlarge saves Ada's frontal picture as a large JPEG, with some grain.
func enlarge(t *testing.T, dir, name, size, pixelFormat string) {
	output(t, exec.Command("ffmpeg", "-v", "error", "-i", filepath.Join(dir, "front.jpg"), "-q:v", "3", "-pix_fmt", pixelFormat,
		"-vf", "pad=534:400:67:0:gray,scale="+size+",noise=c0s=6", filepath.Join(dir, name)))
}

func TestMemoryOfASmallPiTakes48Megapixels(t *testing.T) {
	dir := photos(t)
	enlarge(t, dir, "phone.jpg", "8000:6000", "yuvj420p")
	enlarge(t, dir, "full-colour.jpg", "8000:6000", "yuvj444p")
	const videoMemory = 64
	onSmallMachine(t, 512-videoMemory, dir, "large-photos.sh")
}

func TestMemoryOf256MBIsEnoughToRefuse(t *testing.T) {
	onSmallMachine(t, 256, photos(t), "past-limits.sh")
}
