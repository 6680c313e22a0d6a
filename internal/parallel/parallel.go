// Package parallel spreads numbered work over several goroutines and keeps its results in order.
package parallel

import (
	"context"
	"sync"
)

// ahead is how many results may wait for a slow one before them.
const ahead = 64

// InOrder runs work(0) to work(n-1) on several goroutines, and passes each result to emit, in that
// order and on the caller's goroutine. It stops at emit's first error or when ctx ends, and returns
// once all work that has begun is over.
func InOrder[T any](ctx context.Context, n, workers int, work func(i int) T, emit func(i int, result T) error) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	queue, slots := make(chan chan T, ahead), make(chan struct{}, workers)
	running.Go(func() {
		defer close(queue)
		for i := 0; i < n && ctx.Err() == nil; i++ {
			slots <- struct{}{}
			result := make(chan T, 1)
			running.Go(func() {
				result <- work(i)
				<-slots
			})
			select {
			case queue <- result:
			case <-ctx.Done():
			}
		}
	})

	for i := range n {
		pending, more := <-queue
		if !more {
			return ctx.Err()
		}
		result := <-pending
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := emit(i, result); err != nil {
			return err
		}
	}
	return nil
}
