package client

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"edged/console/api"
)

func personPath(who string) string { return "/api/people/" + segment(who) }

func photoPath(who, photoID string) string { return personPath(who) + "/photos/" + segment(photoID) }

// People implements [api.Gallery].
func (c *Client) People(ctx context.Context) ([]api.Person, error) {
	return ask[[]api.Person](ctx, c, request{method: http.MethodGet, path: "/api/people"})
}

// Person implements [api.Gallery].
func (c *Client) Person(ctx context.Context, who string) (api.Person, error) {
	return ask[api.Person](ctx, c, request{method: http.MethodGet, path: personPath(who)})
}

// Enroll implements [api.Gallery].
func (c *Client) Enroll(ctx context.Context, name string, photo io.Reader, o api.EnrollOptions) (api.Person, error) {
	query := url.Values{"name": {name}, "face": {strconv.Itoa(o.Face)}, "force": {strconv.FormatBool(o.Force)}}
	if o.At != nil {
		query.Set("at", fmt.Sprintf("%d,%d", o.At.X, o.At.Y))
	}
	return ask[api.Person](ctx, c, request{method: http.MethodPost, path: "/api/people", query: query, body: photo})
}

// AddCounterExample implements [api.Gallery].
func (c *Client) AddCounterExample(ctx context.Context, who string, photo io.Reader, face int) (api.Person, error) {
	return ask[api.Person](ctx, c, request{
		method: http.MethodPost, path: personPath(who) + "/counter-examples",
		query: url.Values{"face": {strconv.Itoa(face)}}, body: photo,
	})
}

// Rename implements [api.Gallery].
func (c *Client) Rename(ctx context.Context, who, name string) (api.Person, error) {
	return c.Amend(ctx, who, api.Amendment{Name: &name})
}

// Remove implements [api.Gallery].
func (c *Client) Remove(ctx context.Context, who string) error {
	return c.copy(ctx, io.Discard, request{method: http.MethodDelete, path: personPath(who)})
}

// Photo implements [api.Gallery].
func (c *Client) Photo(ctx context.Context, who, photoID string) ([]byte, error) {
	var photo bytes.Buffer
	err := c.copy(ctx, &photo, request{method: http.MethodGet, path: photoPath(who, photoID)})
	return photo.Bytes(), err
}

// RemovePhoto implements [api.Gallery].
func (c *Client) RemovePhoto(ctx context.Context, who, photoID string) error {
	return c.copy(ctx, io.Discard, request{method: http.MethodDelete, path: photoPath(who, photoID)})
}

// Export implements [api.Gallery].
func (c *Client) Export(ctx context.Context, w io.Writer) error {
	return c.copy(ctx, w, request{method: http.MethodGet, path: "/api/backup"})
}

// Import implements [api.Gallery].
func (c *Client) Import(ctx context.Context, backup io.Reader, o api.ImportOptions) (api.Imported, error) {
	query := url.Values{"replace": {strconv.FormatBool(o.Replace)}, "plan": {o.Plan}, "background": {strconv.FormatBool(o.Background)}}
	query.Set("bring_back", strconv.FormatBool(o.BringBack))
	path := "/api/backup"
	if o.DryRun {
		path += "/dry-run" // A daemon that is not restarted yet would overlook a parameter, and import.
	}
	return ask[api.Imported](ctx, c, request{method: http.MethodPost, path: path, query: query, body: backup})
}

// CopyGallery streams the daemon's gallery as the model with this ID needs it.
func (c *Client) CopyGallery(ctx context.Context, model string, w io.Writer) error {
	return c.copy(ctx, w, request{method: http.MethodGet, path: "/gallery", query: url.Values{"model": {model}}})
}

// Identify implements [api.Gallery].
func (c *Client) Identify(ctx context.Context, photo io.Reader) ([]api.Face, error) {
	answer, err := ask[api.Identified](ctx, c, request{method: http.MethodPost, path: "/api/identify", body: photo})
	return answer.Faces, err
}

// DismissDamage implements [api.Gallery].
func (c *Client) DismissDamage(ctx context.Context) error {
	return c.copy(ctx, io.Discard, request{method: http.MethodDelete, path: "/api/damage"})
}
