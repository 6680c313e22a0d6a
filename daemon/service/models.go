package service

import (
	"context"
	"fmt"
	"io"

	"edged/console/api"
	"edged/ota"
)

// Models implements [api.Models] on an open updater.
type Models struct {
	updater *ota.Updater
	frozen  error
}

// NewModels serves the updater of a data folder.
func NewModels(updater *ota.Updater, dataDir string) *Models {
	return &Models{updater, Frozen(dataDir)}
}

// Model implements [api.Models].
func (m *Models) Model(context.Context) (api.Model, error) { return m.updater.Status(), nil }

// InstallModel implements [api.Models].
func (m *Models) InstallModel(ctx context.Context, pack io.Reader, signature []byte) (api.Model, error) {
	return m.change(ctx, func(ctx context.Context) error { return m.updater.Install(ctx, pack, signature) })
}

// UpdateModel implements [api.Models].
func (m *Models) UpdateModel(ctx context.Context) (api.Model, error) {
	return m.change(ctx, m.updater.Update)
}

// RollBackModel implements [api.Models].
func (m *Models) RollBackModel(ctx context.Context) (api.Model, error) {
	return m.change(ctx, m.updater.RollBack)
}

// UseBuiltInModel implements [api.Models].
func (m *Models) UseBuiltInModel(ctx context.Context) (api.Model, error) {
	return m.change(ctx, m.updater.UseBuiltIn)
}

// change takes a step. The updater refuses with a reason, and leaves the pack in use as it was.
func (m *Models) change(ctx context.Context, step func(context.Context) error) (api.Model, error) {
	if m.frozen != nil {
		return m.updater.Status(), api.Refusal(api.CodeConflict, fmt.Errorf("nothing was changed: %w", m.frozen))
	}
	err := step(ctx)
	return m.updater.Status(), orRefusal(err, api.CodeConflict)
}
