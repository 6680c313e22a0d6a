package ota

import "context"

// turns lets one piece of work at a time change the packs. The owner's requests
// interrupt background work, which can take minutes and resumes later.
type turns struct {
	taken chan struct{}
	// giveWay is received from by whichever background work has the turn.
	giveWay chan struct{}
}

func newTurns() turns { return turns{taken: make(chan struct{}, 1), giveWay: make(chan struct{})} }

// forOwner runs work as soon as background work has stopped.
func (t turns) forOwner(ctx context.Context, work func(context.Context) error) error {
	for {
		select {
		case t.taken <- struct{}{}:
			defer func() { <-t.taken }()
			return work(ctx)
		case t.giveWay <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// inBackground runs work when its turn comes, and cancels it if the owner wants one.
func (t turns) inBackground(ctx context.Context, work func(context.Context) error) error {
	select {
	case t.taken <- struct{}{}:
		defer func() { <-t.taken }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error)
	go func() { done <- work(ctx) }()
	select {
	case err := <-done:
		return err
	case <-t.giveWay:
		cancel()
		return <-done
	}
}
