// Package builtin is the pack that edged comes with: a trained part in the binary, and the networks that it was fitted to.
package builtin

import (
	"fmt"

	"edged/inference/pack"
)

// Pack joins the files of [Networks] with the trained part.
func Pack(networks pack.Networks) (*pack.Pack, error) {
	t, err := pack.DecodeTrained(trained)
	if err != nil {
		return nil, fmt.Errorf("the built-in model: %w", err)
	}
	t.Format, t.Release = pack.Format, release
	return &pack.Pack{Networks: networks, Trained: t}, nil
}

// Version is the built-in pack's. It needs no networks.
func Version() (int, error) {
	t, err := pack.DecodeTrained(trained)
	return t.Version, err
}
