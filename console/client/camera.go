package client

import (
	"bytes"
	"context"
	"net/http"
)

// CameraPicture returns a camera's next frame as a JPEG.
func (c *Client) CameraPicture(ctx context.Context, camera string) ([]byte, error) {
	var picture bytes.Buffer
	err := c.copy(ctx, &picture, request{method: http.MethodGet, path: "/api/cameras/" + segment(camera) + "/picture"})
	return picture.Bytes(), err
}
