package api

import (
	"context"
	"io"

	"edged/internal/update"
)

// Models is the pack in use and the ways to change it.
type Models interface {
	Model(ctx context.Context) (Model, error)
	// InstallModel checks a pack against its minisign signature and returns once it is in use.
	InstallModel(ctx context.Context, pack io.Reader, signature []byte) (Model, error)
	// UpdateModel asks the update server now and returns once what it offers is in use, even a
	// version that failed before.
	UpdateModel(ctx context.Context) (Model, error)
	// RollBackModel returns once the previous pack is in use again.
	RollBackModel(ctx context.Context) (Model, error)
	// UseBuiltInModel rolls back past every installed update.
	UseBuiltInModel(ctx context.Context) (Model, error)
}

// Model is the pack in use and the progress or outcome of updating it.
type Model = update.Status
