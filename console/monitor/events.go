package monitor

import (
	"sync"

	"edged/internal/event"
)

// streamBacklog is how far a listener may fall behind before it is cut off.
const streamBacklog = 256

// Events passes each event to whoever listens now.
type Events struct {
	mu      sync.Mutex
	streams map[chan event.Event]struct{}
}

// Listen returns the events from now on, until stop is called. The channel is closed if its
// reader falls far behind: a gap that it knows of is better than a silent one.
func (e *Events) Listen() (events <-chan event.Event, stop func()) {
	stream := make(chan event.Event, streamBacklog)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.streams[stream] = struct{}{}
	return stream, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.streams, stream)
	}
}

func (e *Events) publish(news event.Event) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for stream := range e.streams {
		select {
		case stream <- news:
		default:
			delete(e.streams, stream)
			close(stream)
		}
	}
}
