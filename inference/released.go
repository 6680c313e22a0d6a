package inference

import "edged/inference/networks"

// upgradeReleased fills in what packs of format 2 lack. They all have one embedder, so these constants are its own.
func (w *Weights) upgradeReleased(embedder networks.Embedder) (err error) {
	const kinMargin = 1.0
	w.Likeness = LikenessBars{Same: 0.45, SamePoor: 0.59, Other: 0.25, OtherTurned: 0.1}
	for i := range w.Views {
		for k := range w.Views[i].Variants {
			if c := &w.Views[i].Variants[k].Calibration; c.valid() && w.Views[i].Clear {
				c.AllowForKin(kinMargin)
			}
		}
	}
	w.Wiring, err = WiringOf(embedder)
	return err
}
