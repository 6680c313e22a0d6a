// Package pack stores a model as one versioned file: the pretrained networks' files,
// named matrices and named blobs. It knows nothing of what they mean. Whole packs and
// trained parts use one container, which docs/formats.md describes byte by byte.
//
// Decoding copies only the blobs. The networks and matrices refer to the bytes
// it was given, which must not change afterwards.
package pack
