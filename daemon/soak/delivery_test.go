package soak

import (
	"flag"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"edged/configs"
)

var (
	eventCount = flag.Int("events", 12, "how many events TestNoEventIsLost waits for")
	roundCount = flag.Int("rounds", 2, "how often it restarts the broker and kills the daemon")
)

func TestNoEventIsLost(t *testing.T) {
	perRound := *eventCount / *roundCount
	cameras := make([]*camera, min(configs.MaxCameras, perRound))
	for i := range cameras {
		cameras[i] = startCamera(t, 5, shortestCycle, shortestCycle*time.Duration(4*i)/time.Duration(len(cameras)))
	}
	s := newSite(t, t.TempDir(), cameraSettings(cameras))
	s.start()
	random := rand.New(rand.NewPCG(1, 1))
	restartDaemon := func() {
		// Any moment will do: in a write, between two, or with messages in flight.
		time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
		s.stop(syscall.SIGKILL)
		s.start()
	}
	for round := range *roundCount {
		s.awaitEvents(perRound / 2)
		s.broker.Stop()
		s.awaitEvents(perRound - perRound/2)
		if round%2 == 0 {
			restartDaemon() // with events waiting
			s.broker.Restart()
		} else {
			s.broker.Restart()
			heard := len(s.subscriber.All())
			wait(func() bool { return len(s.subscriber.All()) > heard })
			restartDaemon() // as it catches up
		}
	}
	s.awaitEvents(max(1, *eventCount-len(s.events())))
	t.Logf("%d broker restarts and %[1]d kills of the daemon", *roundCount)
	s.finish()
}
