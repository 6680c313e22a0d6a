package gallery

import (
	"context"
	"sync"
	"time"
)

// A batch shares one commit, and so one wait for the SD card. It is cut by time
// too, so that progress shows and an interruption loses little.
const (
	batchSize = 64
	batchTime = 500 * time.Millisecond
)

// inOrder runs work(0) to work(n-1) on several goroutines, and passes the
// results to flush in order and in batches, on the caller's goroutine.
func inOrder[T any](ctx context.Context, n, workers int, work func(int) T, flush func(first int, batch []T) error) error {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()

	queue := make(chan chan T, batchSize)
	running.Go(func() {
		defer close(queue)
		slots := make(chan struct{}, workers)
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

	var batch []T
	done, started := 0, time.Now()
	for result := range queue {
		batch = append(batch, <-result)
		if ctx.Err() != nil {
			break
		}
		if len(batch) == batchSize || done+len(batch) == n || time.Since(started) >= batchTime {
			if err := flush(done, batch); err != nil {
				return err
			}
			done, batch, started = done+len(batch), nil, time.Now()
		}
	}
	if done < n {
		return ctx.Err()
	}
	return nil
}
