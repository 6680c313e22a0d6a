package train

import (
	"math/rand/v2"
	"slices"

	"edged/inference"
)

// measureLikeness sets each bar where a share of the looks at two different people lie above it.
func (s *space) measureLikeness(d inference.Describer, samples []*sample, random *rand.Rand) inference.LikenessBars {
	const enough = 2500
	var looks []inference.Look
	var frontal, all []float32
	drawn := some(where(samples, func(x *sample) bool { return x.Kind == filmed }), enough, random)
	for i, x := range drawn {
		look, _ := x.look(d)
		looks = append(looks, look)
		for k, other := range drawn[:i] {
			if other.person != x.person && cosine(s.ofPerson[x.person], s.ofPerson[other.person]) < twice {
				all = append(all, look.Likeness(looks[k]))
				if !look.Turned && !looks[k].Turned {
					frontal = append(frontal, all[len(all)-1])
				}
			}
		}
	}
	slices.Sort(frontal)
	slices.Sort(all)
	above := func(sorted []float32, share float64) float32 {
		if len(sorted) == 0 {
			return 1
		}
		return sorted[int((1-share)*float64(len(sorted)))]
	}
	const poorMargin = 1.2
	// Same is far out, since the people of one household are more alike than these.
	return inference.LikenessBars{Same: above(frontal, 2e-5), SamePoor: poorMargin * above(all, 2e-5), Other: above(frontal, 0.01), OtherTurned: above(all, 0.2)}
}
