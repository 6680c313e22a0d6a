// Package inference turns a picture into described faces.
//
// A Model is a loaded pack. It finds faces, takes a Look at each, and sums looks into a Descriptor, whose product
// with a person's Template is their raw score. Model.Score puts raw scores of all face sizes and poses on one scale.
package inference

import (
	"edged/inference/face"
	"edged/inference/pack"
)

// Options switch off a method, for ablations. Templates do not depend on them.
type Options struct{ WithoutLKNR, WithoutCCARBF bool }

// Model is a loaded pack. It is immutable, and safe for concurrent use.
type Model struct {
	*Networks
	id      string
	version int
}

// Load checks a pack and prepares it for use.
func Load(p *pack.Pack, _ Options) (*Model, error) {
	networks, err := LoadNetworks(p.Networks, nil, face.Shape{})
	if err != nil {
		return nil, err
	}
	return &Model{Networks: networks, id: p.ID(), version: p.Version}, nil
}

// ID names the pack. Templates are valid for exactly this ID.
func (m *Model) ID() string { return m.id }

// Version is the pack's version, a rising integer.
func (m *Model) Version() int { return m.version }
