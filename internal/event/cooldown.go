package event

import (
	"sync"
	"time"
)

// Cooldown makes one arrival ring once: after a person has been announced on a
// camera, it holds back their further events on that camera for a while. Ask it
// once per event and give the answer to both MQTT and GPIO.
//
// Events that name nobody always pass, since the next stranger may be another
// one. Cameras are kept apart so that a rule for the back door still fires for
// someone who passed the front.
//
// The zero value is ready for use, also by several goroutines. It holds at most
// one entry for each enrolled person and camera.
type Cooldown struct {
	mu        sync.Mutex
	announced map[arrival]time.Duration
}

type arrival struct{ person, camera string }

// Allow reports whether e should be announced, and if so starts its period.
// at is the camera's stream time, so a replay behaves as the live scene did.
func (c *Cooldown) Allow(e Event, at, period time.Duration) bool {
	if e.Person == "" {
		return true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	key := arrival{e.Person, e.Camera}
	// A time before the last one means that the stream has started again.
	if last, ok := c.announced[key]; ok && at >= last && at-last < period {
		return false
	}
	if c.announced == nil {
		c.announced = map[arrival]time.Duration{}
	}
	c.announced[key] = at
	return true
}
