package service

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"edged/capture"
	"edged/configs"
	"edged/internal/picture"
)

// settling lets a camera's automatic exposure find its level.
const settling = time.Second

// TakeFrame runs a camera as the daemon would, until it has settled or first fails.
func TakeFrame(ctx context.Context, settings configs.Camera, dataDir string) (*picture.Picture, error) {
	camera, err := capture.NewCamera(settings, capture.Trust{Data: dataDir, ReadOnly: true}, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	camera.OnChange(func(h capture.Health) {
		if h.State == capture.Offline {
			stop(errors.New(h.Problem))
		}
	})
	var running sync.WaitGroup
	running.Go(func() { camera.Run(ctx) })
	defer running.Wait()
	defer stop(nil)

	var first time.Duration
	for ctx.Err() == nil {
		frame, err := camera.Next(ctx)
		switch {
		case err != nil: // the loop ends once the cause is known
		case frame.Index == 0:
			first = frame.At
		case frame.At-first >= settling:
			return frame.Picture.Crop(frame.Picture.Bounds()), nil
		}
	}
	return nil, context.Cause(ctx)
}
