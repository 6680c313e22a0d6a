package client

import (
	"context"
	"io"
	"net/http"

	"edged/console/api"
)

// PastVisits implements [api.History].
func (c *Client) PastVisits(ctx context.Context, q api.HistoryQuery) (api.HistoryPage, error) {
	return ask[api.HistoryPage](ctx, c, request{method: http.MethodGet, path: "/api/history", query: q.Values()})
}

// Days implements [api.History].
func (c *Client) Days(ctx context.Context, q api.HistoryQuery) (api.DaysPage, error) {
	return ask[api.DaysPage](ctx, c, request{method: http.MethodGet, path: "/api/history/days", query: q.Values()})
}

// ClearHistory implements [api.History].
func (c *Client) ClearHistory(ctx context.Context) error {
	return c.copy(ctx, io.Discard, request{method: http.MethodDelete, path: "/api/history"})
}
