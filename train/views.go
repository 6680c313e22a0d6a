package train

import (
	"edged/inference"
	"edged/inference/face"
	"edged/inference/lknr"
)

// viewPlan is a view's settings and the samples that it learns from. The figures were chosen on held-out people.
type viewPlan struct {
	inference.ViewWeights
	// It learns from faces of this range of detail, which is wider than the one it serves.
	least, most float32
	// CCA-RBF did no better than the tuned embedding on frontal faces from 27 px, nor on turned ones, of which there
	// are too few to learn from.
	resolved bool
}

const nearFrom, unbounded = 49, 1e9

func viewPlans() []viewPlan {
	type weights = inference.ViewWeights
	type sizes = []float32
	return []viewPlan{
		{weights{Name: "near", From: nearFrom, Clear: true, Weight: 1}, 46, unbounded, false},
		{weights{Name: "44px", From: 38, Rehearsed: sizes{32}, FromAfar: 0.3, Clear: true, Weight: 0.55}, 29, 64, false},
		{weights{Name: "32px", From: 27, Rehearsed: sizes{32, 23}, FromAfar: 0.4, Weight: 0.3, Pixels: 0.03}, 23, 48, false},
		{weights{Name: "24px", From: 19.5, Rehearsed: sizes{23, 16, 32}, FromAfar: 0.6, Weight: 0.12, Pixels: 0.06}, 16.5, 33, true},
		{weights{Name: "16px", Rehearsed: sizes{16, 23}, FromAfar: 1, Weight: 0.04, Pixels: 0.11}, 0, 23, true},
		{weights{Name: "turned", Turned: true, From: 40, Weight: 0.15, Pixels: 0.18}, 34, unbounded, false},
		{weights{Name: "turned, far", Turned: true, Rehearsed: sizes{32}, FromAfar: 0.5, Weight: 0.09, Pixels: 0.27}, 0, 46, false},
	}
}

// Faces this close to the border between two banks teach both.
const turnOverlap = 4

// teaches reports whether a sample is from the view's embedder and of about its size.
func (v *viewPlan) teaches(s *sample) bool {
	if s.Kind == rehearsed {
		return v.resolved && s.Detail == v.Rehearsed[0]
	}
	return s.Embedder == v.embedder() && v.spans(s)
}

func (v *viewPlan) embedder() inference.Embedder {
	switch {
	case v.Turned:
		return inference.ForTurned
	case v.From >= nearFrom:
		return inference.Published
	}
	return inference.ForFar
}

func (v *viewPlan) spans(s *sample) bool { return s.seenDetail >= v.least && s.seenDetail < v.most }

// bankPlans are a three-quarter and a profile bank. Below TurnedFrom the warp alone did better than LKNR.
func bankPlans() []inference.BankWeights {
	grid := lknr.Grid{Side: inference.PatchSide, Channels: 3, Patch: 10, Step: 5}
	kernel := lknr.Kernel{Kind: lknr.Gaussian, Parameter: 16}
	return []inference.BankWeights{{From: face.TurnedFrom, Grid: grid, Kernel: kernel}, {From: 55, Grid: grid, Kernel: kernel}}
}
