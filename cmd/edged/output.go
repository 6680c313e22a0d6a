package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/coreos/go-systemd/v22/journal"

	"edged/configs"
)

const (
	// maxUnread is how many bytes of a live daemon's output may wait for its reader.
	maxUnread = 1 << 20
	// outputPatience is how long a live daemon waits for a write before it goes on without.
	outputPatience = 100 * time.Millisecond
	// lastWords is how long a reader that has fallen behind gets once the program is to end.
	lastWords = time.Second
)

var errUnread = errors.New("nobody reads the output, so further lines are dropped")

// outlastReaders keeps a full pipe or a stopped terminal from holding up the end of ctx and, if live,
// recognition. A replay waits for its reader instead, and loses no line.
// Call it before the settings are loaded, and flush before returning.
func (a *app) outlastReaders(ctx context.Context, live bool) (flush func()) {
	impatient, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	end := func() { time.AfterFunc(lastWords, giveUp) }
	context.AfterFunc(ctx, end)
	var spools []*spool
	for _, w := range []*io.Writer{&a.stdout, &a.stderr, &a.screen.stderr} {
		s := &spool{to: *w, live: live, giveUp: impatient.Done()}
		*w, spools = s, append(spools, s)
	}
	a.setLog(configs.Default().Log)
	return func() {
		if live {
			end()
		}
		for _, s := range spools {
			s.flush()
		}
	}
}

// spool writes on a goroutine of its own, since a write that is stuck cannot be interrupted.
// That goroutine ends when nothing waits, or with the program.
type spool struct {
	to     io.Writer
	live   bool
	giveUp <-chan struct{}

	mu      sync.Mutex
	waiting [][]byte
	unread  int           // bytes, with those being written
	idle    chan struct{} // closed once all is written
	behind  bool          // a Write has stopped waiting
	err     error         // of the last write
}

// Write takes or drops p whole. While the reader keeps up, it returns once p is written.
func (s *spool) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case len(p) == 0:
		return 0, nil
	case s.unread == 0:
		s.idle, s.behind = make(chan struct{}), false
		go s.drain()
	case s.behind && s.unread+len(p) > maxUnread:
		return 0, errUnread
	}
	s.waiting, s.unread = append(s.waiting, bytes.Clone(p)), s.unread+len(p)
	if !s.behind {
		idle := s.idle
		s.mu.Unlock()
		written := s.await(idle, s.live)
		s.mu.Lock()
		s.behind = !written
	}
	if s.err != nil {
		return 0, s.err
	}
	return len(p), nil
}

func (s *spool) await(idle <-chan struct{}, briefly bool) bool {
	var timeout <-chan time.Time
	if briefly {
		timeout = time.After(outputPatience)
	}
	select {
	case <-idle:
		return true
	case <-timeout:
	case <-s.giveUp:
	}
	return false
}

func (s *spool) drain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.unread > 0 {
		next := s.waiting[0]
		s.waiting[0], s.waiting = nil, s.waiting[1:]
		s.mu.Unlock()
		_, err := s.to.Write(next)
		s.mu.Lock()
		s.unread, s.err = s.unread-len(next), err
	}
	close(s.idle)
}

func (s *spool) flush() {
	s.mu.Lock()
	idle := s.idle
	s.mu.Unlock()
	if idle != nil {
		s.await(idle, false)
	}
}

// printedName is how running output refers to someone: by ID in systemd's journal, from which a
// removed person's name could not be erased, and otherwise by name.
func printedName(name, person string) string {
	if toJournal, _ := journal.StdoutIsJournalStream(); toJournal {
		return person
	}
	return name
}
