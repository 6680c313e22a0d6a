package train

import (
	"encoding/binary"

	"edged/inference"

	"github.com/x448/float16"
)

// halves are values kept as float16, in half the memory.
type halves []byte

func toHalves(values []float32) halves {
	h := make(halves, 0, 2*len(values))
	for _, v := range values {
		h = binary.LittleEndian.AppendUint16(h, float16.Fromfloat32(v).Bits())
	}
	return h
}

func (h halves) floats() []float32 {
	values := make([]float32, len(h)/2)
	for i := range values {
		values[i] = float16.Frombits(binary.LittleEndian.Uint16(h[2*i:])).Float32()
	}
	return values
}

// outputs are those of one pass of the embedder. Its fields are exported for the cache.
type outputs struct {
	Embedding, Map halves
}

func outputsOf(f inference.Features) outputs {
	return outputs{toHalves(f.Embedding), toHalves(f.Map)}
}

// in returns the features with these outputs.
func (o outputs) in(f inference.Features) inference.Features {
	f.Embedding, f.Map = o.Embedding.floats(), o.Map.floats()
	return f
}
