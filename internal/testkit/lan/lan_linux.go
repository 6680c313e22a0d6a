// Package lan gives a test a network of its own, so that multicast reaches nobody else.
package lan

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/pion/mdns/v2"
	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

const insideVariable = "TEST_INSIDE_OWN_NETWORK"

// Run runs body in a new network namespace that has only loopback, where each of names resolves to
// 127.0.0.1 over multicast DNS. It must be all that a top-level test does.
func Run(t *testing.T, names []string, body func()) {
	t.Helper()
	if os.Getenv(insideVariable) != "" {
		raiseLoopback(t)
		answer(t, names)
		body()
		return
	}
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), insideVariable+"=1")
	// The user stays the same, or a server that starts as root would try to become another.
	again.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET}
	if uid, gid := os.Getuid(), os.Getgid(); uid != 0 {
		again.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWNET | unix.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}},
			AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
		}
	}
	said, err := again.CombinedOutput()
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		t.Fatalf("%s", said)
	} else if err != nil {
		t.Skipf("this system allows no network namespace: %v", err)
	}
}

func raiseLoopback(t *testing.T) {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(socket)
	request, _ := unix.NewIfreq("lo") // fails only for a long name
	request.SetUint16(unix.IFF_UP | unix.IFF_MULTICAST)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request); err != nil {
		t.Skipf("this system allows no network in a namespace: %v", err)
	}
}

func answer(t *testing.T, names []string) {
	socket, err := net.ListenPacket("udp4", mdns.DefaultAddressIPv4)
	if err != nil {
		t.Fatal(err)
	}
	responder, err := mdns.NewServer(ipv4.NewPacketConn(socket), nil,
		mdns.WithIncludeLoopback(true), mdns.WithLocalNames(names...), mdns.WithLocalAddress(net.IPv4(127, 0, 0, 1)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = responder.Close() })
}
