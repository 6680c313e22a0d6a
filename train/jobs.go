package train

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// forEach runs count jobs on all cores and reports their progress.
func (o Options) forEach(ctx context.Context, label string, count int, job func(i int) error) error {
	report := o.Progress(label)
	var done atomic.Int64
	return onAllCores(ctx, count, func(i int) error {
		defer func() { report(int(done.Add(1)), count) }()
		return job(i)
	})
}

func onAllCores(ctx context.Context, count int, job func(i int) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < count && inner.Err() == nil; i++ {
		group.Go(func() error { return job(i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
