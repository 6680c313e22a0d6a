package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"
)

// screen keeps one line of progress below whatever else is printed.
// Where standard error is no terminal, progress is a plain line now and then.
type screen struct {
	stderr   io.Writer
	terminal bool

	mu      sync.Mutex
	showing bool
}

func newScreen(stderr io.Writer) *screen {
	file, isFile := stderr.(*os.File)
	return &screen{stderr: stderr, terminal: isFile && term.IsTerminal(int(file.Fd()))}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// above returns a writer that takes the progress line out of w's way.
func (s *screen) above(w io.Writer) io.Writer {
	return writerFunc(func(p []byte) (int, error) {
		s.clearProgress()
		return w.Write(p)
	})
}

func (s *screen) clearProgress() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.showing {
		s.showing = false
		fmt.Fprint(s.stderr, "\r\x1b[K")
	}
}

func (s *screen) progress(label string) func(done, total int) {
	silence := 3 * time.Second
	if s.terminal {
		silence = time.Second
	}
	var start, next time.Time
	return func(done, total int) {
		if done == total {
			s.clearProgress()
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		now := time.Now()
		if start.IsZero() || done == 0 { // The work may begin long after its command did, and more than once.
			start, next = now, now.Add(silence)
		}
		if now.Before(next) {
			return
		}
		line := progressLine(label, done, total, now.Sub(start))
		if s.terminal {
			s.showing, next = true, now.Add(100*time.Millisecond)
			fmt.Fprintf(s.stderr, "\r%s\x1b[K", line)
			return
		}
		next = now.Add(max(5*time.Second, now.Sub(start)/10)) // Hours of work must not flood a log.
		fmt.Fprintln(s.stderr, line)
	}
}

// poll calls show a few times a second, for work that goes on elsewhere, until stop is called.
func poll(ctx context.Context, show func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var polling sync.WaitGroup
	polling.Go(func() {
		for tick := time.Tick(200 * time.Millisecond); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				show(ctx)
			}
		}
	})
	return func() { cancel(); polling.Wait() }
}

func progressLine(label string, done, total int, spent time.Duration) string {
	if done <= 0 || total < done {
		return fmt.Sprintf("%s: %d", label, done)
	}
	share := float64(done) / float64(total)
	left := time.Duration(float64(spent) * (1 - share) / share).Round(time.Second)
	return fmt.Sprintf("%s: %d%%, about %s left", label, int(100*share), max(left, time.Second))
}

// oneLine keeps joined errors, and file names with control characters, from breaking a line or steering the terminal.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ReplaceAll(strings.TrimSpace(text), "\n", "; "))
}
