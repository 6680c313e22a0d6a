package daemon

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestAFailingPartStopsTheOthersInReverse(t *testing.T) {
	parts, running := newLifecycle(t.Context())
	var stopped []string
	for _, name := range []string{"first", "second"} {
		parts.start(name, func(ctx context.Context) error {
			<-ctx.Done()
			stopped = append(stopped, name)
			return ctx.Err()
		})
	}
	parts.start("finishes early", func(context.Context) error { return nil })
	parts.start("broken", func(context.Context) error { return errors.New("no luck") })
	<-running.Done()
	if err := parts.stop(); err == nil || err.Error() != "broken: no luck" {
		t.Errorf("stop gave %v", err)
	}
	if want := []string{"second", "first"}; !slices.Equal(stopped, want) {
		t.Errorf("stopped %v, want %v", stopped, want)
	}
}
