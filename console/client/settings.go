package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
)

// Listen moves the daemon's web page to another address, and saves that.
func (c *Client) Listen(ctx context.Context, address string) error {
	return c.copy(ctx, io.Discard, request{method: http.MethodPut, path: "/listen", query: url.Values{"address": {address}}})
}
