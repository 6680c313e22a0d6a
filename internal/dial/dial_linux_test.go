package dial

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"edged/internal/testkit/lan"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestLocalNamesAreAskedOfTheNeighbours(t *testing.T) {
	t.Parallel()
	lan.Run(t, []string{"hall.local", "hall.office.local"}, func() {
		for host, want := range map[string]string{
			"hall.local": "127.0.0.1", "Hall.LOCAL.": "127.0.0.1",
			"hall.office.local": "hall.office.local", "hall": "hall", "local": "local", "hall.local.test": "hall.local.test", "::1": "::1",
		} {
			if got, err := Lookup(t.Context(), host); got != want || err != nil {
				t.Errorf("%s is %q (%v), want %s", host, got, err, want)
			}
		}
		listener, err := net.Listen("tcp", "127.0.0.1:4000")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		conn, err := Context(t.Context(), "tcp", "hall.local:4000")
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
	})
}

func TestANameThatNobodyHas(t *testing.T) {
	t.Parallel()
	lan.Run(t, []string{"hall.local"}, func() {
		_, err := Context(t.Context(), "tcp", "attic.local:4000")
		if _, ok := errors.AsType[*net.DNSError](err); !ok || !strings.Contains(err.Error(), "attic.local") {
			t.Errorf("got %v", err)
		}
		stopped, stop := context.WithCancel(t.Context())
		stop()
		if _, err := Lookup(stopped, "attic.local"); !errors.Is(err, context.Canceled) {
			t.Errorf("after cancelling: %v", err)
		}
	})
}
