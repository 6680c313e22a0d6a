package parallel

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"
)

func TestResultsComeInOrderUntilAStop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, workers := rapid.IntRange(0, 300).Draw(t, "n"), rapid.IntRange(1, 8).Draw(t, "workers")
		stopAt, byCancel := rapid.IntRange(0, 400).Draw(t, "stop"), rapid.Bool().Draw(t, "cancel")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()

		var busy, begun atomic.Int32
		var crowded atomic.Bool
		emitted, failure := 0, errors.New("enough")
		err := InOrder(ctx, n, workers, func(i int) int {
			begun.Add(1)
			if int(busy.Add(1)) > workers {
				crowded.Store(true)
			}
			defer busy.Add(-1)
			for range i % 5 {
				runtime.Gosched()
			}
			return i
		}, func(i, result int) error {
			if i != emitted || result != i {
				t.Fatalf("result %d came as number %d after %d others", result, i, emitted)
			}
			emitted++
			if i == stopAt && byCancel {
				cancel()
			} else if i == stopAt {
				return failure
			}
			return nil
		})

		stopped := stopAt < n-1 || stopAt == n-1 && !byCancel
		if emitted != min(n, stopAt+1) || (err != nil) != stopped {
			t.Errorf("%d results, and the error %v", emitted, err)
		}
		if crowded.Load() || busy.Load() != 0 || int(begun.Load()) > emitted+ahead+2 {
			t.Errorf("crowded %v, %d still busy, %d begun for %d results", crowded.Load(), busy.Load(), begun.Load(), emitted)
		}
	})
}
