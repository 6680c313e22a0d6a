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
	// trust is CCA's share of the estimate; the rest is the embedding as it is. A close, frontal face needs none, and
	// there are too few turned faces to rely on it alone, or to learn from their feature maps.
	trust float64
}

func viewPlans() []viewPlan {
	type weights = inference.ViewWeights
	const unbounded = 1e9
	return []viewPlan{
		{weights{Name: "near", From: 38, Weight: 1}, 38, unbounded, 0},
		{weights{Name: "32px", From: 27, Rehearsed: 32, Weight: 0.75, Pixels: 0.06}, 23, 48, 1},
		{weights{Name: "24px", From: 19.5, Rehearsed: 23, Weight: 0.5, Pixels: 0.15}, 16.5, 33, 1},
		{weights{Name: "16px", Rehearsed: 16, Weight: 0.3, Pixels: 0.32}, 0, 23, 1},
		{weights{Name: "turned", Turned: true, From: 40, Weight: 0.5, Pixels: 0.08}, 34, unbounded, 0.3},
		{weights{Name: "turned, far", Turned: true, Rehearsed: 32, Weight: 0.3, Pixels: 0.12}, 0, 46, 0.3},
	}
}

// Faces this close to the border between two poses teach both.
const turnOverlap = 4

// teaches reports whether a sample is of the view's pose and about its size.
func (v *viewPlan) teaches(s *sample) bool {
	if s.Kind == rehearsed {
		return !v.Turned && s.Detail == v.Rehearsed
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
