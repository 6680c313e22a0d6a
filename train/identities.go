package train

import (
	"slices"

	"edged/inference/face"
	"edged/inference/subspace"
)

// identities are who the published embedder takes the close photos for. Everything else learns to say the same from
// far and turned faces.
type identities struct {
	ofPhoto  map[[2]int][]float32 // by person and photo
	ofPerson map[int][]float32    // the mean over each person's frontal photos
	frontal  map[int]int          // how many of those there are
}

func identitiesOf(people []person) *identities {
	mean := func(portraits ...*portrait) []float32 {
		var rows subspace.Samples
		for _, p := range portraits {
			rows.Append(p.Published[0].Embedding.floats())
			rows.Append(p.Published[1].Embedding.floats())
		}
		return rows.Centre()
	}
	s := &identities{map[[2]int][]float32{}, map[int][]float32{}, map[int]int{}}
	for i := range people {
		for _, p := range people[i].portraits {
			s.ofPhoto[[2]int{i, p.Photo}] = mean(p)
		}
		if frontal := turnedBy(people[i].portraits, 0, face.TurnedFrom, mostPhotos); len(frontal) > 0 {
			s.ofPerson[i], s.frontal[i] = mean(frontal...), len(frontal)
		}
	}
	return s
}

// target is the identity that a copy of a photo should be taken to. A frontal photo's own close-up has half the say,
// since it shares the copy's expression and light, which could not be told from identity otherwise.
func (s *identities) target(person, photo int, turned bool) []float32 {
	target := slices.Clone(s.ofPerson[person])
	if !turned {
		for i, v := range s.ofPhoto[[2]int{person, photo}] {
			target[i] = (target[i] + v) / 2
		}
	}
	return target
}

func (s *identities) targetOf(x *sample) []float32 {
	return s.target(x.person, x.Photo, x.Turn >= face.TurnedFrom)
}
