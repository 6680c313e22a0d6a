package client

import (
	"context"
	"net/http"

	"edged/console/api"
)

// Fleet lists the devices that share the daemon's gallery.
func (c *Client) Fleet(ctx context.Context) (api.Fleet, error) {
	return ask[api.Fleet](ctx, c, request{method: http.MethodGet, path: "/api/fleet"})
}
