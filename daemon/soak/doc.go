// Package soak holds the long runs of the built program: network cameras, a
// broker and an update server on loopback, each of which fails now and then.
// mk/soak.mk runs them at full length, and docs/reliability.md has the figures.
package soak
