package gallery

import (
	"context"
	"time"

	"edged/internal/parallel"
)

// A batch shares one commit, and so one wait for the SD card. It is cut by time
// too, so that progress shows and an interruption loses little.
const (
	batchSize = 64
	batchTime = 500 * time.Millisecond
)

// inBatches is parallel.InOrder with the results passed on in batches.
func inBatches[T any](ctx context.Context, n, workers int, work func(int) T, flush func(first int, batch []T) error) error {
	var batch []T
	started := time.Now()
	return parallel.InOrder(ctx, n, workers, work, func(i int, result T) error {
		if batch = append(batch, result); len(batch) < batchSize && i < n-1 && time.Since(started) < batchTime {
			return nil
		}
		err := flush(i+1-len(batch), batch)
		batch, started = nil, time.Now()
		return err
	})
}
