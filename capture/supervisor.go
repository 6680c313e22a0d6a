package capture

import (
	"context"
	"errors"
	"io"
	"time"
)

const (
	// startTimeout leaves an H.264 camera time to reach its next key frame.
	startTimeout = 20 * time.Second
	stallTimeout = 10 * time.Second
	firstRetry   = 500 * time.Millisecond
	lastRetry    = 15 * time.Second
)

var (
	errAsleep  = errors.New("the camera is asleep")
	errStalled = errors.New("it sends no frames; check its cable, power and network")
	errEnded   = errors.New("it ended the stream")
)

// timing holds a camera's waits, which tests shorten.
type timing struct{ start, stall, firstRetry, lastRetry time.Duration }

// connection is one attempt to read the source.
type connection struct {
	ctx context.Context
	end context.CancelCauseFunc
	// These belong to Next's goroutine.
	w, h   int // of the first good frame
	broken int // frames in a row
}

// Run reads the source until ctx ends, and reopens it after every failure.
// When it returns, the device is closed and any child process is gone.
func (c *Camera) Run(ctx context.Context) {
	retry := c.timing.firstRetry
	for ctx.Err() == nil {
		began := time.Now()
		err := c.connect(ctx)
		if ctx.Err() != nil {
			return
		}
		wasOnline := c.interrupt(err)
		if wasOnline && time.Since(began) > c.timing.lastRetry {
			retry = c.timing.firstRetry
		}
		var again <-chan time.Time
		if !errors.Is(err, errAsleep) {
			again, retry = time.After(retry), min(2*retry, c.timing.lastRetry)
		}
		select {
		case <-ctx.Done():
		case <-c.woken:
		case <-again:
		}
	}
}

// connect reads the source until it fails, and returns the cause.
func (c *Camera) connect(ctx context.Context) error {
	conn := new(connection)
	conn.ctx, conn.end = context.WithCancelCause(ctx)
	c.mu.Lock()
	c.connection = conn
	asleep, wasAsleep := c.asleep, c.health.State == Asleep
	c.mu.Unlock()
	if asleep {
		conn.end(errAsleep)
		return errAsleep
	}
	if wasAsleep {
		c.changing.Lock()
		c.setState(Starting, "")
		c.changing.Unlock()
	}
	// Some sources never give up by themselves: rpicam-vid retries a dead sensor for ever.
	watchdog := time.AfterFunc(c.timing.start, func() { conn.end(errStalled) })
	defer watchdog.Stop()
	err := c.stream(conn, watchdog)
	for errors.Is(err, io.EOF) && c.addr.kind == kindFile {
		err = c.stream(conn, watchdog)
	}
	if errors.Is(err, io.EOF) {
		err = errEnded
	}
	conn.end(err)
	return context.Cause(conn.ctx)
}

// stream opens the source and publishes its frames, no faster than the settings allow.
func (c *Camera) stream(conn *connection, watchdog *time.Timer) error {
	d, err := c.addr.open(conn.ctx, c.settings)
	if err != nil {
		return err
	}
	defer func() { _ = d.Close() }() // nothing was written, so nothing can be lost
	opened := time.Now()
	limit := rateLimit{interval: streamTime(1, c.settings.FPS)}
	patience := c.timing.stall + streamTime(1, min(d.rate(), c.settings.FPS))
	for frames := 1; conn.ctx.Err() == nil; frames++ {
		if err := d.next(&c.filling.packet); frames == 1 && errors.Is(err, io.EOF) {
			return errEnded
		} else if err != nil {
			return err
		}
		watchdog.Reset(patience)
		if limit.allow(time.Now()) {
			c.publish(conn)
		}
		if c.addr.kind == kindFile {
			sleep(conn.ctx, time.Until(opened.Add(streamTime(frames, d.rate()))))
		}
	}
	return conn.ctx.Err()
}

// interrupt records why a connection ended, and discards its last frame.
func (c *Camera) interrupt(cause error) (wasOnline bool) {
	c.changing.Lock()
	defer c.changing.Unlock()
	state, problem := Asleep, ""
	c.mu.Lock()
	if !errors.Is(cause, errAsleep) {
		state, problem = Offline, cause.Error()
		c.health.Restarts++
	}
	wasOnline = c.health.State == Online
	c.fresh, c.interrupted = false, c.interrupted || wasOnline
	c.mu.Unlock()
	c.setState(state, problem)
	nudge(c.arrived)
	return wasOnline
}

// rateLimit passes one frame an interval on average. It saves up one
// interval, so that jitter costs a camera at just that rate no frames.
type rateLimit struct {
	interval time.Duration
	due      time.Time
}

func (l *rateLimit) allow(now time.Time) bool {
	if now.Before(l.due) {
		return false
	}
	if l.due = l.due.Add(l.interval); l.due.Before(now) {
		l.due = now
	}
	return true
}
