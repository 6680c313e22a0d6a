package vm

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// run runs a tool on the host and returns its output.
func run(t testing.TB, dir, name string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = dir, &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", name, strings.Join(args, " "), err, out, complaints.String())
	}
	return string(out)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// cached returns a folder in the user's cache, which fill has filled once.
func cached(t testing.TB, name string, fill func(dir string)) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	check(t, err)
	dir := filepath.Join(cache, "edged-vm", name)
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	check(t, os.MkdirAll(filepath.Dir(dir), 0o755))
	partial, err := os.MkdirTemp(filepath.Dir(dir), "partial") //nolint:usetesting // it is renamed into the cache
	check(t, err)
	defer func() { _ = os.RemoveAll(partial) }()
	check(t, os.Chmod(partial, 0o755))
	fill(partial)
	if err := os.Rename(partial, dir); !os.IsExist(err) { // another test may have been quicker
		check(t, err)
	}
	return dir
}

// apt reads the host's Debian sources for arm64, with state of its own, so
// that it needs no root and changes nothing on the host.
type apt struct {
	t   testing.TB
	dir string
}

func newApt(t testing.TB) apt {
	a := apt{t, t.TempDir()}
	for _, sub := range []string{"lists/partial", "archives/partial"} {
		check(t, os.MkdirAll(filepath.Join(a.dir, sub), 0o755))
	}
	a.run("apt-get", "update")
	return a
}

func (a apt) run(tool string, args ...string) string {
	return run(a.t, filepath.Join(a.dir, "archives"), tool, append([]string{
		"-o", "APT::Architecture=arm64", "-o", "APT::Architectures=arm64", "-o", "Debug::NoLocking=true",
		"-o", "Dir::State::Lists=" + filepath.Join(a.dir, "lists"), "-o", "Dir::State::status=/dev/null", "-o", "Dir::Cache=" + a.dir,
	}, args...)...)
}

// unpack extracts what has been downloaded. No package's scripts run.
func (a apt) unpack(root string) {
	// Debian's packages still differ on whether these lie under /usr.
	for _, dir := range []string{"bin", "sbin", "lib"} {
		check(a.t, os.MkdirAll(filepath.Join(root, "usr", dir), 0o755))
		check(a.t, os.Symlink("usr/"+dir, filepath.Join(root, dir)))
	}
	run(a.t, a.dir, "bash", "-ec", `set -o pipefail
for deb in archives/*.deb; do dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$0"; done`, root)
}

// kernel is Debian's arm64 kernel, unpacked with its modules and a static busybox.
type kernel struct{ root, version string }

func debianKernel(t testing.TB) kernel {
	t.Helper()
	versionIn := func(root string) string {
		entries, err := os.ReadDir(filepath.Join(root, "lib/modules"))
		check(t, err)
		return entries[0].Name()
	}
	root := cached(t, "kernel", func(dir string) {
		a := newApt(t)
		image := regexp.MustCompile(`linux-image-[0-9]\S+`).FindString(a.run("apt-cache", "depends", "linux-image-arm64"))
		a.run("apt-get", "download", image, "busybox-static")
		a.unpack(dir)
		run(t, dir, "/sbin/depmod", "-b", dir, versionIn(dir))
	})
	return kernel{root, versionIn(root)}
}

func (k kernel) image() string { return filepath.Join(k.root, "boot", "vmlinuz-"+k.version) }

// moduleFiles lists a module's file after those that it needs.
func (k kernel) moduleFiles(t testing.TB, name string) []string {
	var files []string
	for line := range strings.Lines(run(t, "", "/sbin/modprobe", "-d", k.root, "-S", k.version, "--show-depends", name)) {
		if fields := strings.Fields(line); fields[0] == "insmod" {
			files = append(files, fields[1])
		}
	}
	return files
}

// DebianTree returns a folder that holds the arm64 packages and all that they
// depend on, unpacked but not configured. It is shared: do not change it.
func DebianTree(t testing.TB, packages ...string) string {
	t.Helper()
	return cached(t, strings.Join(packages, "_"), func(dir string) {
		a := newApt(t)
		a.run("apt-get", append([]string{"install", "--download-only", "--yes", "--no-install-recommends"}, packages...)...)
		a.unpack(dir)
	})
}
