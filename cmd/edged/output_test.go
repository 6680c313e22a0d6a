package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"edged/internal/event"
)

// unreadApp prints to a pipe that nobody reads until the test does.
func unreadApp(ctx context.Context, live bool) (a *app, pipe *io.PipeReader, flush func()) {
	pipe, w := io.Pipe()
	a = newApp(globals{}, w, w)
	return a, pipe, a.outlastReaders(ctx, live)
}

func TestALiveDaemonOutlastsAnUnreadOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, pipe, flush := unreadApp(context.Background(), true)
		defer pipe.Close()
		var want strings.Builder
		for i := 0; ; i++ {
			if err := a.printf(nil, "%1000d", i); errors.Is(err, errUnread) {
				break
			}
			fmt.Fprintf(&want, "%1000d\n", i)
		}
		got := make([]byte, want.Len())
		if _, err := io.ReadFull(pipe, got); err != nil || string(got) != want.String() || len(got) < maxUnread*9/10 {
			t.Errorf("the reader came back to %d bytes, or to other ones (%v)", len(got), err)
		}
		a.log.Error("standard error is unread too")
		flush()
		a.warnf("and so is the last word")
	})
}

func TestAReplayWaitsForItsReaderUntilItIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
		defer cancel()
		a, pipe, flush := unreadApp(ctx, false)
		defer pipe.Close()
		if _ = a.printf(nil, "a line"); ctx.Err() == nil {
			t.Error("it went on without its reader")
		}
		flush()
	})
}

func TestAReaderThatHasGoneIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, pipe, _ := unreadApp(context.Background(), true)
		_ = pipe.CloseWithError(syscall.EPIPE)
		if err := a.printf(nil, "a line"); !errors.Is(err, syscall.EPIPE) {
			t.Errorf("got %v", err)
		}
	})
}

func TestTheJournalGetsIDsAndNotNames(t *testing.T) {
	var output syscall.Stat_t
	if err := syscall.Fstat(int(os.Stdout.Fd()), &output); err != nil {
		t.Fatal(err)
	}
	// A desktop's terminal inherits the variable, but its output goes elsewhere.
	for inode, want := range map[uint64]string{output.Ino: "a1", output.Ino + 1: "Ada"} {
		t.Setenv("JOURNAL_STREAM", fmt.Sprintf("%d:%d", output.Dev, inode))
		for _, asJSON := range []bool{false, true} {
			var printed strings.Builder
			a := newApp(globals{JSON: asJSON}, &printed, io.Discard)
			news := event.News{Change: event.Change{Name: "Ada", Person: "a1"}, Event: &event.Event{Name: "Ada", Person: "a1"}}
			err := errors.Join(a.printEvent(news), a.printChange(news))
			if got := printed.String(); err != nil || strings.Count(got, want) < 2 || want != "Ada" && strings.Contains(got, "Ada") {
				t.Errorf("want only %s in %s (%v)", want, got, err)
			}
		}
	}
}
