//go:build qemu

package packaging

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"edged/internal/people"
	"edged/internal/testkit/vm"
)

// These tests examine what `make dist` has left in ../dist.

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// photos saves two views of Ada, and returns their folder.
func photos(t *testing.T) string {
	dir := t.TempDir()
	for name, view := range map[string]people.Shot{"front.jpg": people.Front, "smiling.jpg": people.Smiling} {
		if err := os.WriteFile(filepath.Join(dir, name), people.Ada.JPEG(view), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestChecksums(t *testing.T) {
	check := exec.Command("sha256sum", "--check", "SHA256SUMS")
	check.Dir = "../dist"
	if out := output(t, check); strings.Count(out, ": OK") != 6 {
		t.Errorf("want three binaries and three packages, got\n%s", out)
	}
}

func TestUnpackedPackageEnrolsAndIdentifies(t *testing.T) {
	emulators := map[string]string{"arm64": "qemu-aarch64", "armhf": "qemu-arm", "amd64": "qemu-x86_64"}
	if runtime.GOARCH == "amd64" {
		emulators["amd64"] = "env" // emulated AVX2 takes minutes
	}
	for arch, emulator := range emulators {
		t.Run(arch, func(t *testing.T) {
			root, home := t.TempDir(), photos(t)
			output(t, exec.Command("dpkg-deb", "--extract", "../dist/edged_"+arch+".deb", root))
			program := filepath.Join(root, "usr/bin/edged")
			expectStatic(t, program)
			edged := func(args ...string) string {
				cmd := exec.Command(emulator, append([]string{program, "--config", root + "/etc/edged/edged.yaml", "--data", "data"}, args...)...)
				cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH="} // no npm and no cache
				return output(t, cmd)
			}
			edged("enroll", "Ada", "front.jpg")
			if out := edged("identify", "--json", "smiling.jpg"); !strings.Contains(out, `"decision":"known","name":"Ada"`) {
				t.Errorf("got %s", out)
			}
		})
	}
}

func expectStatic(t *testing.T, program string) {
	file, err := elf.Open(program)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		t.Error("the program needs a dynamic loader")
	}
}

func TestServiceUnderSystemd(t *testing.T) {
	debian := vm.DebianTree(t, "systemd", "udev", "dpkg", "init-system-helpers", "perl-base", "base-files", "base-passwd",
		"bash", "dash", "coreutils", "diffutils", "findutils", "grep", "sed", "libc-bin", "util-linux")
	pictures := photos(t)
	lines := vm.Boot(t, vm.Options{
		Disk:    vm.NewDisk(t, 1024, debian),
		Modules: []string{"vivid node_types=1 num_inputs=1 input_types=0"},
		Limit:   30 * time.Minute,
		Files: map[string]string{
			"/proof/edged.deb": "../dist/edged_arm64.deb", "/proof/owner.sh": "testdata/owner.sh", "/proof/boot.sh": "testdata/boot.sh",
			"/proof/front.jpg": pictures + "/front.jpg", "/proof/smiling.jpg": pictures + "/smiling.jpg",
		},
		Script: ". /proof/boot.sh",
	}).Wait()
	if !slices.Contains(lines, "all steps passed") {
		t.Error("the owner's steps did not finish")
	}
}
