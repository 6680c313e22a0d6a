package report

import (
	"slices"
	"sync"
	"time"

	"edged/internal/broker"
	"edged/internal/event"
	"edged/report/notice"
)

// mostChanges is how many changes, and how many notices, may wait for the broker.
const mostChanges = 1024

// liveQueue holds what is live: nothing is written to disk, and what is late is dropped. It is safe for concurrent use.
type liveQueue[T any] struct {
	limit  int           // the oldest go first
	lateAt time.Duration // by the monotonic clock

	mu      sync.Mutex
	waiting []queued[T]
}

type queued[T any] struct {
	item  T
	added time.Time
}

func (q *liveQueue[T]) add(item T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == q.limit {
		q.waiting = slices.Delete(q.waiting, 0, 1)
	}
	q.waiting = append(q.waiting, queued[T]{item, time.Now()})
}

// sift drops what is late, removes and returns what is taken, and returns the rest as well.
func (q *liveQueue[T]) sift(take func(T) bool) (taken, left []T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.DeleteFunc(q.waiting, func(w queued[T]) bool {
		switch {
		case time.Since(w.added) >= q.lateAt:
		case take(w.item):
			taken = append(taken, w.item)
		default:
			left = append(left, w.item)
			return false
		}
		return true
	})
	return taken, left
}

func (q *liveQueue[T]) takeAll() []T {
	taken, _ := q.sift(func(T) bool { return true })
	return taken
}

func (q *liveQueue[T]) peek() []T {
	_, left := q.sift(func(T) bool { return false })
	return left
}

// Tell publishes a change of a visit, if that can be done live.
func (r *Reporter) Tell(c event.Change) {
	r.changes.add(c)
	r.nudge()
}

// Notify publishes a notice, if that can be done live.
func (r *Reporter) Notify(n notice.Notice) {
	r.notices.add(n)
	r.nudge()
}

// liveMessages empties the queues of changes and notices.
func (s *session) liveMessages() (messages []broker.Message) {
	for _, c := range s.changes.takeAll() {
		messages = append(messages, broker.Message{Topic: s.topics.visit(), Payload: payload(c)})
	}
	for _, n := range s.notices.takeAll() {
		if picture, ok := s.snapshotOf(n.ID); ok {
			messages = append(messages, s.framing(picture)...)
		}
		messages = append(messages, broker.Message{Topic: s.topics.notice(), Payload: payload(n)})
	}
	return messages
}

// forgetLive drops what waits about people who are gone, and all pictures: a stranger's may be one of theirs.
func (r *Reporter) forgetLive(gone func(person string) bool) {
	r.changes.sift(func(c event.Change) bool { return gone(c.Person) })
	r.notices.sift(func(n notice.Notice) bool { return gone(n.Person) })
	r.snapshots.takeAll()
}
