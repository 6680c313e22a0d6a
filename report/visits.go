package report

import (
	"sync"
	"time"

	"edged/internal/broker"
	"edged/internal/event"
)

// mostChanges is how many changes may wait for the broker. The oldest go first.
const mostChanges = 1024

func (t topics) visit() string { return t.own("visit") }

// changeQueue holds the changes of visits on their way to the broker. They are live: nothing is written to disk or
// sent twice, and what is late is dropped.
type changeQueue struct {
	mu      sync.Mutex
	waiting []queuedChange
}

type queuedChange struct {
	event.Change
	added time.Time
}

// Tell publishes a change of a visit, if that can be done live.
func (r *Reporter) Tell(c event.Change) {
	q := &r.changes
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == mostChanges {
		q.waiting = q.waiting[1:]
	}
	q.waiting = append(q.waiting, queuedChange{c, time.Now()})
	r.nudge()
}

// changeMessages empties the queue.
func (s *session) changeMessages() (messages []broker.Message) {
	s.changes.mu.Lock()
	waiting := s.changes.waiting
	s.changes.waiting = nil
	s.changes.mu.Unlock()
	for _, c := range waiting {
		if s.isLive(c.added) {
			messages = append(messages, broker.Message{Topic: s.topics.visit(), Payload: payload(c.Change)})
		}
	}
	return messages
}
