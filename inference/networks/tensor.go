package networks

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/x448/float16"

	"edged/inference/nn"
)

var errUnsupported = errors.New("this release does not support it, or not with these attributes")

// constant is a tensor whose little-endian bytes have not been decoded yet.
type constant struct {
	shape []int
	dtype string
	data  []byte
}

// floats is empty, and so fits no layer, unless the constant is of floating-point numbers.
func (c constant) floats() []float32 {
	switch c.dtype {
	case "float16":
		values := make([]float32, len(c.data)/2)
		for i := range values {
			values[i] = float16.Frombits(binary.LittleEndian.Uint16(c.data[2*i:])).Float32()
		}
		return values
	case "float32":
		values := make([]float32, len(c.data)/4)
		for i := range values {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(c.data[4*i:]))
		}
		return values
	}
	return []float32{}
}

// pad applies TensorFlow's amounts before and after each of the axes N, H, W and C.
func pad(in nn.Node, name string, amounts constant) nn.Node {
	var a [8]int32
	if _, err := binary.Decode(amounts.data, binary.LittleEndian, &a); err != nil || amounts.dtype != "int32" || slices.Min(a[:]) < 0 {
		return nn.Failed(name, errors.New("its padding is not a constant of 4×2 whole numbers"))
	}
	switch a {
	case [8]int32{7: a[7]}:
		return in.PadChannels(name, int(a[7]))
	case [8]int32{2: a[2], a[2], a[2], a[2]}:
		return in.Pad(int(a[2]))
	}
	return nn.Failed(name, errUnsupported)
}

// allowance counts the weights that a reader has decoded. A small file can name one constant in thousands of layers.
type allowance int64

func (a *allowance) take(values []float32) []float32 {
	if *a += allowance(len(values)); *a > nn.MaxWeights {
		panic("it has too many weights") // see guarded
	}
	return values
}
