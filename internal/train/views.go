package train

import (
	"slices"

	"edged/inference"
	"edged/inference/face"
	"edged/inference/lknr"
)

// viewPlan is a view's settings and the samples that it learns from. The figures were chosen on held-out people.
type viewPlan struct {
	inference.ViewWeights
	// It learns from faces of this range of detail, which is wider than the one it serves.
	least, most float32
	// A close, frontal face needs no CCA-RBF, and on turned ones it did no better than the embedding as it is:
	// there are too few of them to learn from.
	resolved bool
}

func viewPlans() []viewPlan {
	type weights = inference.ViewWeights
	type sizes = []float32
	const unbounded = 1e9
	return []viewPlan{
		{weights{Name: "near", From: 49, Clear: true, Weight: 1}, 46, unbounded, false},
		{weights{Name: "44px", From: 38, Rehearsed: sizes{32}, Clear: true, Weight: 0.55}, 29, 64, true},
		{weights{Name: "32px", From: 27, Rehearsed: sizes{32, 23}, Weight: 0.3, Pixels: 0.08}, 23, 48, true},
		{weights{Name: "24px", From: 19.5, Rehearsed: sizes{23, 16, 32}, Weight: 0.12, Pixels: 0.17}, 16.5, 33, true},
		{weights{Name: "16px", Rehearsed: sizes{16, 23}, Weight: 0.04, Pixels: 0.32}, 0, 23, true},
		{weights{Name: "turned", Turned: true, From: 40, Weight: 0.15, Pixels: 0.1}, 34, unbounded, false},
		{weights{Name: "turned, far", Turned: true, Rehearsed: sizes{32}, Weight: 0.05, Pixels: 0.15}, 0, 46, false},
	}
}

// Faces this close to the border between two poses teach both.
const turnOverlap = 4

// teaches reports whether a sample is of the view's pose and about its size.
func (v *viewPlan) teaches(s *sample) bool {
	if s.Kind == rehearsed {
		return v.resolved && s.Detail == v.Rehearsed[0]
	}
	if v.Turned {
		return v.spans(s) && s.Turn >= face.TurnedFrom-turnOverlap
	}
	return v.spans(s) && s.Turn < face.TurnedFrom+turnOverlap
}

func (v *viewPlan) spans(s *sample) bool { return s.seenDetail >= v.least && s.seenDetail < v.most }

// bankPlans are a three-quarter and a profile bank. Below TurnedFrom the warp alone did better than LKNR.
func bankPlans() []inference.BankWeights {
	grid := lknr.Grid{Side: inference.PatchSide, Channels: 3, Patch: 10, Step: 5}
	kernel := lknr.Kernel{Kind: lknr.Gaussian, Parameter: 16}
	return []inference.BankWeights{{From: face.TurnedFrom, Grid: grid, Kernel: kernel}, {From: 55, Grid: grid, Kernel: kernel}}
}

// servedBy returns the plan that serves a sample. Each pose's plans are listed by falling size.
func servedBy(plans []viewPlan, s *sample) int {
	return slices.IndexFunc(plans, func(v viewPlan) bool { return v.Turned == (s.Turn >= face.TurnedFrom) && s.seenDetail >= v.From })
}
