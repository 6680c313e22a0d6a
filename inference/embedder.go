package inference

import (
	"fmt"

	"edged/inference/nn"
)

// Embedder is the embedding network with one of its three sets of weights. Training has tuned it to give, for a hard
// face, what the published weights give for the same person seen close by and from the front.
type Embedder uint8

// The embedders.
const (
	Published Embedder = iota // for faces that are close, sharp and frontal
	ForTurned
	ForFar    // for frontal faces that are small or blurred
	Embedders // their number
)

// Tuning is what training changed in the embedder's weights, and how much of that each Embedder takes.
type Tuning struct {
	Changes nn.Tuning `json:"-"`
	Shares  [Embedders]float32
}

// The embedder's outputs.
const embeddingNode, mapNode = "Logits/SpatialSqueeze", "Conv2d_6_InvResBlock_1/Add"

// EmbedderLayers returns the embedder as training sees it, and which layer gives the feature map. The last gives the embedding.
func EmbedderLayers(published nn.Source) (layers []nn.Layer, mapLayer int, err error) {
	layers, at, err := nn.Layers(published, embeddingNode, mapNode)
	if err != nil {
		return nil, 0, fmt.Errorf("the embedder: %w", err)
	}
	return layers, at[1], nil
}

func loadEmbedders(source nn.Source, t Tuning) (embedders [Embedders]*nn.Network, err error) {
	for e, share := range t.Shares {
		if source.Tuning = t.Changes.Times(share); source.Tuning == nil && embedders[Published] != nil {
			embedders[e] = embedders[Published]
		} else if embedders[e], err = nn.Load(source, embeddingNode, mapNode); err != nil {
			return embedders, fmt.Errorf("the embedder: %w", err)
		}
	}
	return embedders, nil
}
