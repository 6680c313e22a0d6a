package train

import (
	"encoding/binary"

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

// first returns the first count values.
func (h halves) first(count int) []float32 {
	values := make([]float32, count)
	for i := range values {
		values[i] = float16.Frombits(binary.LittleEndian.Uint16(h[2*i:])).Float32()
	}
	return values
}
