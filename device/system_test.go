package device

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"
)

func files(pairs ...string) fstest.MapFS {
	root := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		root[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return root
}

func TestClonedCardsGetDifferentNames(t *testing.T) {
	const serial = "sys/firmware/devicetree/base/serial-number"
	if got := boardName(files(serial, "100000001A2B3C4D\x00"), "pi"); got != "edged-1a2b3c4d" {
		t.Errorf("a Pi is called %s", got)
	}
	pc := func(mac string) string {
		return boardName(files(serial, "0000000000000000", "sys/class/net/docker0/address", "same",
			"sys/class/net/eth0/device/vendor", "", "sys/class/net/eth0/address", mac), "pc")
	}
	if a, b := pc("02:00:00:00:00:01"), pc("02:00:00:00:00:02"); a == b || len(a) != len("edged-1a2b3c4d") {
		t.Errorf("two PCs are called %s and %s", a, b)
	}
}

func TestTemperature(t *testing.T) {
	const zone = "sys/class/thermal/thermal_zone"
	if got, ok := temperature(files(zone+"0/temp", "-4500\n", zone+"1/temp", "", zone+"2/temp", "-9000\n")); !ok || got != -4.5 {
		t.Errorf("got %v, %v", got, ok)
	}
	if _, ok := temperature(files()); ok {
		t.Error("a board without a sensor has a temperature")
	}
}

// logSignal tells of each line that is logged.
type logSignal chan string

func (s logSignal) Write(line []byte) (int, error) {
	select {
	case s <- string(line):
	default:
	}
	return len(line), nil
}

func TestWatchdogPingsUnlessAFrameIsStuck(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "n")
	systemd, err := net.ListenPacket("unixgram", socket)
	if err != nil {
		t.Fatal(err)
	}
	defer systemd.Close()
	t.Setenv("NOTIFY_SOCKET", socket)
	t.Setenv("WATCHDOG_USEC", "15000")
	receive := func(wait time.Duration) string {
		message := make([]byte, 64)
		_ = systemd.SetReadDeadline(time.Now().Add(wait))
		n, _, _ := systemd.ReadFrom(message)
		return string(message[:max(n, 0)])
	}

	logged := make(logSignal)
	w := NewWatchdog(slog.New(slog.NewTextHandler(logged, nil)))
	w.stuckAfter = time.Nanosecond
	w.Watch("offline")
	worker := w.Watch("front")
	if w.Ready(); receive(time.Minute) != "READY=1" {
		t.Fatal("no readiness notification")
	}
	worker.Busy()
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { w.Run(ctx) })
	defer running.Wait()
	defer stop()
	if line := <-logged; !strings.Contains(line, "camera=front") || receive(50*time.Millisecond) != "" {
		t.Fatalf("with a stuck frame it pinged, or logged %q", line)
	}
	if worker.Idle(); receive(time.Minute) != "WATCHDOG=1" {
		t.Fatal("no ping while the cameras wait")
	}
}

func TestMain(m *testing.M) {
	if os.Getenv("SHOW_COMMAND_LINE") != "" {
		HidePasswords()
		shown, _ := os.ReadFile("/proc/self/cmdline")
		_, _ = os.Stdout.WriteString(string(shown) + "\n" + os.Args[1])
		return
	}
	m.Run()
}
