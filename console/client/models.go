package client

import (
	"context"
	"encoding/base64"
	"io"
	"net/http"

	"edged/console/api"
)

// Model implements [api.Models].
func (c *Client) Model(ctx context.Context) (api.Model, error) {
	return ask[api.Model](ctx, c, request{method: http.MethodGet, path: "/api/model"})
}

// InstallModel implements [api.Models].
func (c *Client) InstallModel(ctx context.Context, pack io.Reader, signature []byte) (api.Model, error) {
	header := http.Header{api.SignatureHeader: {base64.StdEncoding.EncodeToString(signature)}}
	return ask[api.Model](ctx, c, request{method: http.MethodPut, path: "/api/model", header: header, body: pack})
}

// RollBackModel implements [api.Models].
func (c *Client) RollBackModel(ctx context.Context) (api.Model, error) {
	return ask[api.Model](ctx, c, request{method: http.MethodPost, path: "/api/model/rollback"})
}

// UpdateModel implements [api.Models].
func (c *Client) UpdateModel(ctx context.Context) (api.Model, error) {
	return ask[api.Model](ctx, c, request{method: http.MethodPost, path: "/api/model/update"})
}

// UseBuiltInModel implements [api.Models].
func (c *Client) UseBuiltInModel(ctx context.Context) (api.Model, error) {
	return ask[api.Model](ctx, c, request{method: http.MethodPost, path: "/api/model/built-in"})
}
