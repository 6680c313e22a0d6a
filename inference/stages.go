package inference

import (
	"image"

	"edged/inference/face"
	"edged/internal/picture"
)

// Stage is one step of the pipeline, ready to be timed.
type Stage struct {
	Name string
	Run  func()
}

// Stages returns the steps that `edged bench` times. They share scratch memory, so run one at a time.
func (m *Model) Stages() []Stage {
	detector, mesh := m.faces.Runners()
	embedder, side := m.embedders[Published].NewRunner(), m.Networks.wiring.Side
	input := make([]float32, 3*640*480)
	for i := range input {
		input[i] = float32(i*7919%251) / 251
	}
	frame, finder := picture.New(640, 480, picture.YCbCrFull, 1, 1), m.faces.NewFinder()
	guess := face.Detection{Box: face.Square(picture.Point{X: 320, Y: 240}, 48)}
	var found face.Face
	var flat picture.Floats
	finder.Inspect(&found, frame, guess)
	// The slowest views: CCA-RBF reads the whole feature map of a far face, and LKNR runs on turned ones.
	far, turned := &m.views[m.viewOf(false, 0)], &m.views[m.viewOf(true, 0)]
	identity, pixels := make([]float32, m.identityLength), make([]float32, m.pixelLength)
	wiring := m.Networks.wiring
	outputs := Features{Embedding: input[:wiring.EmbeddingLength], Map: input[:wiring.MapLength]}
	return []Stage{
		{"detector-vga", func() { detector.Run(input, 640, 480) }},
		{"mesh", func() { mesh.Run(input[:3*192*192], 192, 192) }},
		{"embedder", func() { embedder.Run(input, side, side) }},
		{"lknr", func() {
			finder.Flatten(&flat, m.flattener, frame, &found)
			m.describePixels(pixels, turned, NewPatch(flat.Pix, true), 45)
		}},
		{"ccarbf", func() { far.estimate(identity, outputs) }},
		{"search-vga", func() { finder.Search(nil, frame, image.Rect(0, 0, 640, 480), 1) }},
		{"follow", func() { finder.Focus(frame, guess) }},
	}
}
