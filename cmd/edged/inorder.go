package main

import (
	"context"
	"sync"
	"sync/atomic"
)

// inOrder calls work for 0 to n-1 on several goroutines, and hands each result to emit in that order.
// It stops at emit's first error or when ctx ends, and returns once every goroutine has.
func inOrder[T any](ctx context.Context, n, workers int, work func(ctx context.Context, i int) T, emit func(i int, result T) error) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	results := make([]chan T, n)
	for i := range results {
		results[i] = make(chan T, 1)
	}
	var next atomic.Int64
	for range min(workers, n) {
		running.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				results[i] <- work(ctx, i)
			}
		})
	}
	for i := range results {
		select {
		case result := <-results[i]:
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := emit(i, result); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
