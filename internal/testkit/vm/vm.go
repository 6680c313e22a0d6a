// Package vm boots Debian's arm64 kernel in qemu-system, for tests that need a
// real kernel: its camera and GPIO drivers, or a disk whose power can be cut.
// The machine runs arm64 and armv7 programs, and has no network.
//
// The host needs Debian's apt and the packages in VM_PACKAGES of mk/vm.mk. The
// kernel is downloaded once, into edged-vm in the user's cache folder.
package vm

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// statusPrefix begins the line that gives the script's exit status.
const statusPrefix = "script-exit-status="

// Options describe one boot.
type Options struct {
	// Script is run by busybox's shell as process 1. When it ends, the machine powers off cleanly.
	Script string
	// Files maps paths in the machine's memory to files on the host. All are executable.
	Files map[string]string
	// Modules are loaded first. Each is a name, and then any parameters.
	Modules []string
	// Disk, if set, is an image from [NewDisk]. It is mounted on /disk, and keeps what reached it.
	Disk string
	// Megabytes is the machine's memory; the default is 1024.
	Megabytes int
	// Limit is how long the machine may run; the default is 10 minutes.
	Limit time.Duration
}

// Machine is a running machine, for use by the test's goroutine.
type Machine struct {
	t       testing.TB
	qemu    *exec.Cmd
	console *bufio.Scanner
	monitor string
}

// Boot starts a machine, which the end of the test stops.
func Boot(t testing.TB, o Options) *Machine {
	t.Helper()
	k := debianKernel(t)
	m := &Machine{t: t, monitor: filepath.Join(t.TempDir(), "m")}
	args := []string{
		"-machine", "virt", "-cpu", "cortex-a53", "-m", strconv.Itoa(cmp.Or(o.Megabytes, 1024)), "-nodefaults", "-display", "none", "-no-reboot",
		"-serial", "stdio", "-monitor", "unix:" + m.monitor + ",server,nowait",
		"-kernel", k.image(), "-initrd", initramfs(t, k, o),
		"-append", "console=ttyAMA0 quiet panic=-1 cryptomgr.notests mitigations=off",
	}
	if o.Disk != "" {
		args = append(args, "-drive", "if=none,id=disk,format=raw,file="+o.Disk, "-device", "virtio-blk-device,drive=disk")
	}
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(o.Limit, 10*time.Minute))
	t.Cleanup(cancel)
	m.qemu = exec.CommandContext(ctx, "qemu-system-aarch64", args...)
	console, err := m.qemu.StdoutPipe()
	check(t, err)
	m.qemu.Stderr, m.console = m.qemu.Stdout, bufio.NewScanner(console)
	check(t, m.qemu.Start())
	t.Cleanup(m.CutPower)
	return m
}

// Line returns the next line that the machine prints, and logs it. It returns false once the machine is off.
func (m *Machine) Line() (string, bool) {
	if !m.console.Scan() {
		return "", false
	}
	m.t.Helper()
	m.t.Log(m.console.Text())
	return m.console.Text(), true
}

// Expect returns the next line that holds text. It fails the test if there is none.
func (m *Machine) Expect(text string) string {
	m.t.Helper()
	for {
		line, ok := m.Line()
		if !ok {
			m.t.Fatalf("the machine stopped before it printed %q", text)
		}
		if strings.Contains(line, text) {
			return line
		}
	}
}

// Wait returns the lines still to come, and fails the test unless the script
// succeeds. The machine may print PRESS to have its power button pressed,
// which raises line 3 of its GPIO controller for 100 ms.
func (m *Machine) Wait() []string {
	m.t.Helper()
	var lines []string
	succeeded := false
	for line, ok := m.Line(); ok; line, ok = m.Line() {
		if line == "PRESS" {
			m.pressPowerButton()
		}
		lines, succeeded = append(lines, line), succeeded || line == statusPrefix+"0"
	}
	if !succeeded {
		m.t.Fatal("the machine's script failed, or ran out of time")
	}
	return lines
}

func (m *Machine) pressPowerButton() {
	monitor, err := net.Dial("unix", m.monitor)
	check(m.t, err)
	defer monitor.Close()
	_, err = fmt.Fprintln(monitor, "system_powerdown")
	check(m.t, err)
	// qemu hangs up once it has read all that we sent.
	check(m.t, monitor.(*net.UnixConn).CloseWrite())
	_, _ = io.Copy(io.Discard, monitor)
}

// CutPower stops the machine at once. Whatever its kernel had not yet written to the disk is lost.
func (m *Machine) CutPower() {
	_ = m.qemu.Process.Kill() // it may be off already
	_ = m.qemu.Wait()
}

// RunGuestTests runs a package's TestGuest tests after o.Script, built for arm64 and then for armv7.
func RunGuestTests(t *testing.T, pkg string, o Options) {
	o.Files = map[string]string{"/arm64": BuildTests(t, "arm64", pkg), "/armv7": BuildTests(t, "arm", pkg)}
	o.Script += "\n/arm64 -test.v -test.run ^TestGuest && /armv7 -test.v -test.run ^TestGuest"
	if lines := Boot(t, o).Wait(); !strings.Contains(strings.Join(lines, "\n"), "--- PASS: TestGuest") {
		t.Error("no test ran in the machine")
	}
}
