// Package pack stores a model as one versioned file: three pretrained networks,
// named matrices and named blobs. It knows nothing of what they mean.
//
// The trained part of the built-in pack is embedded in the binary. The networks
// are a dependency, which [FindNetworks] finds or fetches. Whole packs, the
// trained part and the networks all use one container, which docs/updates.md
// describes byte by byte.
//
// Decoding copies only the blobs. The networks and matrices refer to the bytes
// it was given, which must not change afterwards.
package pack
