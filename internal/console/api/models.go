package api

import (
	"context"
	"io"
)

// Models is the pack in use and the ways to change it.
type Models interface {
	Model(ctx context.Context) (Model, error)
	// InstallModel checks a pack against its minisign signature and returns once it is in use.
	InstallModel(ctx context.Context, pack io.Reader, signature []byte) (Model, error)
	// RollBackModel returns once the previous pack is in use again.
	RollBackModel(ctx context.Context) (Model, error)
}

// Model describes the pack in use.
type Model struct {
	ID      string `json:"id"`
	Version int    `json:"version"`
	// Source is "built-in", "update" or "file".
	Source      string `json:"source"`
	CanRollBack bool   `json:"can_roll_back"`
	// Update is absent while updates are off.
	Update *Update `json:"update,omitempty"`
}

// Update is the progress or outcome of over-the-air updating.
type Update struct {
	// State is one word for people, such as "idle" or "downloading".
	State string `json:"state"`
	// Latest is the newest version on offer, if known.
	Latest int `json:"latest,omitempty"`
	// Percent is the progress of a long step.
	Percent int    `json:"percent,omitempty"`
	Error   string `json:"error,omitempty"`
}
