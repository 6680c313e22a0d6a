package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"edged/capture"
	"edged/console/api"
	"edged/internal/names"
)

func (c controls) PostPicture(ctx context.Context, name string, file []byte) error {
	i := slices.IndexFunc(c.cameras, func(camera *camera) bool { return camera.inbox != nil && names.Same(camera.settings.Name, name) })
	if i < 0 {
		return api.Refusal(api.CodeNotFound, fmt.Errorf("there is no camera called %q whose source is push", name))
	}
	switch err := c.cameras[i].inbox.Post(ctx, file); {
	case err == nil, errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, capture.ErrPaused):
		return api.Refusal(api.CodeConflict, err)
	default:
		return api.Refusal(api.CodeInvalid, err)
	}
}
