package service

import (
	"context"
	"io"

	"edged/console/api"
	"edged/ota"
)

// Models implements [api.Models] on an open updater.
type Models struct{ updater *ota.Updater }

// NewModels serves updater.
func NewModels(updater *ota.Updater) *Models { return &Models{updater} }

// Model implements [api.Models].
func (m *Models) Model(context.Context) (api.Model, error) { return m.after(nil) }

// InstallModel implements [api.Models].
func (m *Models) InstallModel(ctx context.Context, pack io.Reader, signature []byte) (api.Model, error) {
	return m.after(m.updater.Install(ctx, pack, signature))
}

// UpdateModel implements [api.Models].
func (m *Models) UpdateModel(ctx context.Context) (api.Model, error) {
	return m.after(m.updater.Update(ctx))
}

// RollBackModel implements [api.Models].
func (m *Models) RollBackModel(ctx context.Context) (api.Model, error) {
	return m.after(m.updater.RollBack(ctx))
}

// after is the outcome of a step. The updater refuses with a reason, and leaves the pack in use as it was.
func (m *Models) after(err error) (api.Model, error) {
	return m.updater.Status(), orRefusal(err, api.CodeConflict)
}
