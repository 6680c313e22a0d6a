package client

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"

	"edged/console/api"
)

// Amend implements [api.Gallery].
func (c *Client) Amend(ctx context.Context, who string, a api.Amendment) (api.Person, error) {
	return c.changePerson(ctx, http.MethodPatch, personPath(who), a)
}

// Merge implements [api.Gallery].
func (c *Client) Merge(ctx context.Context, who, into string) (api.Person, error) {
	return c.changePerson(ctx, http.MethodPost, personPath(who)+"/merge", api.Merging{Into: into})
}

func (c *Client) changePerson(ctx context.Context, method, path string, change any) (api.Person, error) {
	body, err := json.Marshal(change)
	if err != nil {
		return api.Person{}, err
	}
	return ask[api.Person](ctx, c, request{method: method, path: path, body: bytes.NewReader(body)})
}
