package capture

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"edged/configs"
	"edged/internal/photo"
	"edged/internal/picture"
)

// MaxPostBytes bounds a posted picture.
const MaxPostBytes = maxJPEGBytes

// ErrPaused refuses a picture that is posted during a pause.
var ErrPaused = errors.New("edged is paused, so the picture was not looked at")

// Inbox is a camera whose pictures are posted to it. None is skipped or queued: each poster waits for its turn, and
// one goroutine decodes them in Next.
type Inbox struct {
	decoder decoder
	quiet   time.Duration
	epoch   time.Time
	posts   chan post
	closed  chan struct{}
	paused  atomic.Bool

	// These belong to Next's goroutine.
	frames int
	silent <-chan time.Time // nil once a silence has been told
}

type post struct {
	file    []byte
	verdict chan error
}

// NewInbox returns an Inbox whose stream counts as interrupted when no picture has come for the quiet time.
func NewInbox(settings configs.Camera, quiet time.Duration) *Inbox {
	return &Inbox{decoder: newDecoder(settings, address{kind: kindPush}), quiet: quiet, epoch: time.Now(), posts: make(chan post), closed: make(chan struct{})}
}

// SetPaused has pictures refused, or taken again.
func (b *Inbox) SetPaused(paused bool) { b.paused.Store(paused) }

// Post returns once Next has taken a picture, or with the reason why it will not.
func (b *Inbox) Post(ctx context.Context, file []byte) error {
	p := post{file, make(chan error, 1)}
	select {
	case b.posts <- p:
		return <-p.verdict
	case <-b.closed:
		return context.Canceled
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close turns posters away once nobody calls Next any more.
func (b *Inbox) Close() { close(b.closed) }

// Next is as [Camera.Next].
func (b *Inbox) Next(ctx context.Context) (picture.Frame, error) {
	for {
		select {
		case p := <-b.posts:
			pic, err := b.decode(ctx, p.file)
			if p.verdict <- err; err == nil {
				b.frames, b.silent = b.frames+1, time.After(b.quiet)
				return picture.Frame{Picture: pic, Index: b.frames - 1, At: time.Since(b.epoch)}, nil
			}
		case <-b.silent:
			b.silent = nil
			return picture.Frame{}, ErrInterrupted
		case <-ctx.Done():
			return picture.Frame{}, ctx.Err()
		}
	}
}

func (b *Inbox) decode(ctx context.Context, file []byte) (*picture.Picture, error) {
	if b.paused.Load() {
		return nil, ErrPaused
	}
	pic, err := photo.Decode(ctx, bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	return b.decoder.straighten(pic, layout{format: formatImage})
}
