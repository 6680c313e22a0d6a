package train

import (
	"iter"
	"math/rand/v2"

	"edged/inference/subspace"
	"edged/internal/kernel"
)

func where(samples []*sample, keep func(*sample) bool) (kept []*sample) {
	for _, s := range samples {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// some returns at most count of the samples, drawn at random.
func some(samples []*sample, count int, random *rand.Rand) (drawn []*sample) {
	for _, i := range random.Perm(len(samples))[:min(count, len(samples))] {
		drawn = append(drawn, samples[i])
	}
	return drawn
}

// groupBy yields the samples of each key, in the order in which the keys first appear.
func groupBy[K comparable](samples []*sample, key func(*sample) K) iter.Seq2[K, []*sample] {
	var order []K
	groups := map[K][]*sample{}
	for _, s := range samples {
		k := key(s)
		if groups[k] == nil {
			order = append(order, k)
		}
		groups[k] = append(groups[k], s)
	}
	return func(yield func(K, []*sample) bool) {
		for _, k := range order {
			if !yield(k, groups[k]) {
				return
			}
		}
	}
}

// gather returns one vector for each sample.
func gather(samples []*sample, vector func(*sample) []float32) (rows subspace.Samples) {
	for i, s := range samples {
		v := vector(s)
		if i == 0 {
			rows = subspace.NewSamples(len(samples), len(v))
		}
		copy(rows.Row(i), v)
	}
	return rows
}

func peopleOf(samples []*sample) []int {
	people := make([]int, len(samples))
	for i, s := range samples {
		people[i] = s.person
	}
	return people
}

func personOf(s *sample) int { return s.person }

func reducedOf(s *sample) []float32 { return s.reduced }

func embeddingOf(s *sample) []float32 { return s.Outputs.Embedding.floats() }

func meanSquaredLength(rows subspace.Samples) (mean float64) {
	for i := range rows.Len() {
		mean += float64(kernel.Dot(rows.Row(i), rows.Row(i))) / float64(rows.Len())
	}
	return mean
}
