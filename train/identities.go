package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"edged/inference"
	"edged/inference/face"
	"edged/inference/subspace"
)

// identities are who the published embedder takes the close photos for. Everything else learns to say the same from
// far and turned faces.
type identities struct {
	identity subspace.Linear // the embedding to its whitened principal components

	ofPhoto  map[[2]int][]float32 // by person and photo
	ofPerson map[int][]float32    // the mean over each person's frontal photos
	frontal  map[int]int          // how many of those there are
}

func fitIdentities(people []person) (*identities, error) {
	embeddings := func(portraits ...*portrait) (rows subspace.Samples) {
		for _, p := range portraits {
			for _, network := range p.Published {
				rows.Append(network.first(inference.EmbeddingLength))
			}
		}
		return rows
	}
	frontal := make([][]*portrait, len(people))
	for i := range people {
		frontal[i] = turnedBy(people[i].portraits, 0, face.TurnedFrom, mostPhotos)
	}
	identity, err := whitenedComponents(embeddings(slices.Concat(frontal...)...))
	if err != nil {
		return nil, err
	}
	s := &identities{identity, map[[2]int][]float32{}, map[int][]float32{}, map[int]int{}}
	for i := range people {
		for _, p := range people[i].portraits {
			s.ofPhoto[[2]int{i, p.Photo}] = identity.Apply(embeddings(p)).Centre()
		}
		if len(frontal[i]) > 0 {
			s.ofPerson[i], s.frontal[i] = identity.Apply(embeddings(frontal[i]...)).Centre(), len(frontal[i])
		}
	}
	return s, nil
}

func whitenedComponents(embeddings subspace.Samples) (subspace.Linear, error) {
	if embeddings.Len() < 2 {
		return subspace.Linear{}, subspace.ErrDegenerate
	}
	variances, axes, err := subspace.Leading(subspace.Covariance(embeddings, embeddings), embeddings.Dim)
	if err != nil {
		return subspace.Linear{}, err
	}
	// The embedder's 192 outputs span only about 58 dimensions.
	var gains []float64
	for _, variance := range variances {
		if variance > variances[0]/500 {
			gains = append(gains, 1/math.Sqrt(variance))
		}
	}
	kept := mat.DenseCopyOf(axes.Slice(0, len(gains), 0, embeddings.Dim))
	return subspace.Centred(kept, embeddings.Mean()).Weighted(gains), nil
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
