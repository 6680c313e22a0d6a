package vm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Build compiles a package into a static program for "arm64" or "arm", and returns its path.
func Build(t testing.TB, arch, pkg string) string { return compile(t, arch, pkg, "build") }

// BuildTests is Build for a package's tests, with those tagged guest.
func BuildTests(t testing.TB, arch, pkg string) string { return compile(t, arch, pkg, "test", "-c") }

func compile(t testing.TB, arch, pkg string, verb ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	run(t, "", "env", slices.Concat([]string{"CGO_ENABLED=0", "GOOS=linux", "GOARCH=" + arch, "GOARM=7", "go"}, verb,
		[]string{"-trimpath", "-tags", "nodynamic,guest", "-ldflags", "-s -w", "-o", program, pkg})...)
	return program
}

// NewDisk returns an ext4 image that holds a copy of the folder, or nothing if that is "".
func NewDisk(t testing.TB, megabytes int, folder string) string {
	t.Helper()
	disk := filepath.Join(t.TempDir(), "disk.img")
	if folder == "" {
		folder = t.TempDir()
	}
	run(t, "", "/sbin/mkfs.ext4", "-q", "-b", "4096", "-d", folder, disk, fmt.Sprint(megabytes, "M"))
	return disk
}

// initramfs packs busybox, the modules, the files, and an init that runs the script.
func initramfs(t testing.TB, k kernel, o Options) string {
	dir := t.TempDir()
	root := filepath.Join(dir, "root")
	add := func(guest, host string) { run(t, "", "install", "-D", host, filepath.Join(root, guest)) }
	add("bin/busybox", filepath.Join(k.root, "bin/busybox"))
	for guest, host := range o.Files {
		add(guest, host)
	}
	script := []string{
		"#!/bin/busybox sh", "/bin/busybox --install -s /bin", "export PATH=/bin HOME=/tmp", "mkdir -p /proc /sys /dev /tmp /disk",
		"mount -t proc proc /proc", "mount -t sysfs sys /sys", "mount -t devtmpfs dev /dev",
	}
	modules := o.Modules
	if o.Disk != "" {
		modules = append([]string{"virtio_mmio", "virtio_blk", "crc32c_generic", "ext4"}, modules...)
	}
	var loaded []string
	for _, module := range modules {
		name, parameters, _ := strings.Cut(module, " ")
		files := k.moduleFiles(t, name)
		for i, file := range files {
			if slices.Contains(loaded, file) {
				continue
			}
			loaded = append(loaded, file)
			guest := "/modules/" + filepath.Base(file)
			if add(guest, file); i == len(files)-1 {
				guest += " " + parameters
			}
			script = append(script, "insmod "+guest)
		}
	}
	if o.Disk != "" {
		script = append(script, "mount -t ext4 /dev/vda /disk")
	}
	script = append(script, o.Script, "echo "+statusPrefix+"$?", "sync", "poweroff -f", "")
	check(t, os.WriteFile(filepath.Join(root, "init"), []byte(strings.Join(script, "\n")), 0o755))
	run(t, root, "sh", "-c", "find . | cpio --quiet -o -H newc -R 0:0 >../initramfs")
	return filepath.Join(dir, "initramfs")
}
