// Package mosquitto runs a real MQTT broker on loopback for tests, and listens
// to it as a dashboard would.
package mosquitto

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience is how long a test waits for something that should happen at once.
const patience = 30 * time.Second

// Broker is a mosquitto process that lives as long as its test. Retained
// messages and subscriptions survive Stop and Restart.
type Broker struct {
	URL  string // of the plain listener, which lets anyone in
	Addr string // the same as host:port

	t       testing.TB
	dir     string
	process *exec.Cmd
}

// Start runs a broker until the test ends. Each of more is a line for
// mosquitto.conf, such as a second listener and its settings.
func Start(t testing.TB, more ...string) *Broker {
	t.Helper()
	port := FreePort(t)
	b := &Broker{t: t, dir: t.TempDir(), Addr: fmt.Sprintf("127.0.0.1:%d", port)}
	b.URL = "mqtt://" + b.Addr
	// Started as root, mosquitto would change to a user who cannot read the test's files.
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	lines := append([]string{
		"user " + me.Username,
		"persistence true",
		"persistence_location " + b.dir + "/",
		"max_queued_messages 1000000",
		"set_tcp_nodelay true",
		"allow_anonymous true",
		fmt.Sprintf("listener %d 127.0.0.1", port),
	}, more...)
	if err := os.WriteFile(b.path("conf"), []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Stop)
	b.Restart()
	return b
}

// Stop shuts the broker down, if it runs.
func (b *Broker) Stop() {
	if b.process == nil {
		return
	}
	_ = b.process.Process.Signal(syscall.SIGTERM)
	_ = b.process.Wait()
	b.process = nil
}

// Restart stops the broker if it runs, and starts it on the same ports.
func (b *Broker) Restart() {
	b.t.Helper()
	b.Stop()
	log, err := os.Create(b.path("log"))
	if err != nil {
		b.t.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	program, err := exec.LookPath("mosquitto")
	if err != nil {
		program = "/usr/sbin/mosquitto" // Debian keeps it off an ordinary user's path
	}
	process := exec.Command(program, "-c", b.path("conf"))
	process.Stderr = log
	if err := process.Start(); err != nil {
		b.t.Fatalf("%v; install the mosquitto package", err)
	}
	b.process = process
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		said, _ := os.ReadFile(b.path("log"))
		if strings.Contains(string(said), " running") {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("mosquitto did not start:\n%s", said)
		}
	}
}

// Reload makes the broker read its files again, such as its ACL, and keep its connections.
func (b *Broker) Reload() {
	b.t.Helper()
	reloads := func() int {
		said, _ := os.ReadFile(b.path("log"))
		return strings.Count(string(said), "Reloading config")
	}
	before := reloads()
	_ = b.process.Process.Signal(syscall.SIGHUP)
	for deadline := time.Now().Add(patience); reloads() == before; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatal("mosquitto did not reload")
		}
	}
}

func (b *Broker) path(ending string) string { return filepath.Join(b.dir, "mosquitto."+ending) }

// FreePort returns a loopback port on which nothing listens.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return int(listener.Addr().(*net.TCPAddr).AddrPort().Port())
}
