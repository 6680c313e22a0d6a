package monitor

import "sync"

// streamBacklog is how far a listener may fall behind before it is cut off.
const streamBacklog = 256

// Stream passes each event, or each change, to whoever listens now.
type Stream[T any] struct {
	mu        sync.Mutex
	listeners map[chan T]struct{}
}

func newStream[T any]() *Stream[T] { return &Stream[T]{listeners: map[chan T]struct{}{}} }

// Listen returns the items from now on, until stop is called. The channel is closed if its
// reader falls far behind: a gap that it knows of is better than a silent one.
func (s *Stream[T]) Listen() (items <-chan T, stop func()) {
	listener := make(chan T, streamBacklog)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners[listener] = struct{}{}
	return listener, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.listeners, listener)
	}
}

func (s *Stream[T]) publish(item T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for listener := range s.listeners {
		select {
		case listener <- item:
		default:
			delete(s.listeners, listener)
			close(listener)
		}
	}
}
