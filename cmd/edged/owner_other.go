//go:build !linux

package main

// Only Linux has the packaged service whose files these two keep readable.

func (*app) becomeDataOwner() error { return nil }

func (*app) asCaller(f func() error) error { return f() }
