// Package testmodel loads the built-in pack for tests.
package testmodel

import (
	"testing"

	"edged/inference"
	"edged/inference/pack"
)

// Pack returns the built-in pack, fetching the networks if this machine lacks them.
func Pack(tb testing.TB) *pack.Pack {
	tb.Helper()
	networks, err := pack.FindNetworks(tb.Context(), pack.FetchOptions{Allow: true})
	if err != nil {
		tb.Fatal(err)
	}
	p, err := pack.BuiltIn(networks)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

// Load returns the built-in model.
func Load(tb testing.TB) *inference.Model {
	tb.Helper()
	m, err := inference.Load(Pack(tb), inference.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	return m
}
