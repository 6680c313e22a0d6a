// Package signed is what a publisher and a device agree on: the manifest, and the signatures on it and on packs.
package signed
