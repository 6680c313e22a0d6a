package gallery

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"edged/inference"
	"edged/internal/event"
	"edged/internal/kernel"
	"edged/internal/testkit/testmodel"
)

// The templates lie so close together that their upper bytes alone would often rank them wrongly.
func TestSearchFindsWhatFloat32Would(t *testing.T) {
	m := testmodel.Load(t)
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		around := func(centre []float32, spread float64) []float32 {
			values := slices.Clone(centre)
			for i := range values {
				values[i] += float32(spread * random.NormFloat64())
			}
			return values
		}
		typical, spread := around(make([]float32, m.Views()*m.Width()), 0.1), []float64{0.001, 0.01, 0.1}[seed%3]
		entries := make([]Entry, 1+random.IntN(5*blockRows))
		people := 1 + random.IntN(len(entries))
		for i := range entries {
			entries[i] = Entry{Person: fmt.Sprint(random.IntN(people)), Counter: i > 0 && random.IntN(4) == 0, Template: around(typical, spread)}
		}
		var parts []inference.Part
		exact := make([]float32, len(entries))
		for _, view := range random.Perm(m.Views())[:1+random.IntN(m.Views())] {
			parts = append(parts, inference.Part{View: inference.View(view), Vector: around(make([]float32, m.Width()), 0.03)})
			for i, e := range entries {
				exact[i] += kernel.Dot(parts[len(parts)-1].Vector, e.Template[view*m.Width():])
			}
		}
		r, ofPerson, counter := NewIndex(m, entries, true).rank(parts), map[string]float32{}, float32(math.Inf(-1))
		for i, e := range entries {
			if best, seen := ofPerson[e.Person]; !e.Counter && (!seen || exact[i] > best) {
				ofPerson[e.Person] = exact[i]
			} else if e.Counter && e.Person == r.best.person {
				counter = max(counter, exact[i])
			}
		}
		want := slices.Sorted(maps.Values(ofPerson))
		slices.Reverse(want)
		want = append(want[:min(len(want), 1+inference.NearMisses)], counter)
		got := slices.Concat([]float32{r.raw}, r.nearMisses, []float32{r.counter})
		if !slices.EqualFunc(got, want, func(a, b float32) bool { return a == b || max(a-b, b-a) < 5e-5 }) {
			t.Errorf("seed %d: the leaders score %v, want %v", seed, got, want)
		}
	}
}

func TestValuesThatAreNoNumbersNameNobody(t *testing.T) {
	m := testmodel.Load(t)
	ones, broken := slices.Repeat([]float32{1}, m.Views()*m.Width()), make([]float32, m.Views()*m.Width())
	broken[3] = float32(math.NaN())
	for _, pair := range [][2][]float32{{ones, broken}, {broken, ones}} {
		ix := NewIndex(m, []Entry{{Person: "a", Template: pair[0]}}, true)
		if got := ix.Match(inference.Descriptor{Parts: []inference.Part{{Vector: pair[1][:m.Width()]}}}, Normal); got.Decision != event.Unclear {
			t.Errorf("got %+v", got)
		}
	}
}
