package nn_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"edged/inference/nn"
)

type object = map[string]any

// builder writes a TF.js graph, and computes each node from its definition as it goes.
type builder struct {
	*rand.Rand
	zeros    float64 // the share of zero weights in full convolutions
	nodes    []object
	manifest []object
	weights  []byte
}

// tensor is a node and its values, in NHWC order.
type tensor struct {
	name    string
	w, h, c int
	values  []float64
}

func (t tensor) at(x, y, c int) float64 {
	if x < 0 || x >= t.w || y < 0 || y >= t.h || c >= t.c {
		return 0
	}
	return t.values[(y*t.w+x)*t.c+c]
}

// planes returns the values as a network takes them.
func (t tensor) planes() []float32 {
	planes := make([]float32, len(t.values))
	for i, v := range t.values {
		planes[i%t.c*t.w*t.h+i/t.c] = float32(v)
	}
	return planes
}

func (b *builder) source(t testing.TB) nn.Source {
	graph, err := json.Marshal(object{"modelTopology": object{"node": b.nodes}, "weightsManifest": []object{{"weights": b.manifest}}})
	if err != nil {
		t.Fatal(err)
	}
	return nn.Source{Graph: graph, Weights: b.weights}
}

func (b *builder) node(op string, attr object, inputs []string, w, h, c int, value func(x, y, c int) float64) tensor {
	t := tensor{fmt.Sprintf("/%s%d.", op, len(b.nodes)), w, h, c, make([]float64, w*h*c)}
	b.nodes = append(b.nodes, object{"name": t.name, "op": op, "input": inputs, "attr": attr})
	for i := range t.values {
		t.values[i] = value(i/c%w, i/c/w, i%c)
	}
	return t
}

func (b *builder) constant(dtype string, words []uint32, shape ...int) string {
	name := fmt.Sprint("constant", len(b.manifest))
	b.manifest = append(b.manifest, object{"name": name, "dtype": dtype, "shape": shape})
	for _, word := range words {
		b.weights = binary.LittleEndian.AppendUint32(b.weights, word)
	}
	return name
}

func (b *builder) floats(scale, zeros float64, shape ...int) (name string, values []float64) {
	count := 1
	for _, side := range shape {
		count *= side
	}
	values, words := make([]float64, count), make([]uint32, count)
	for i := range values {
		if v := float32(scale * b.NormFloat64()); b.Float64() >= zeros {
			values[i], words[i] = float64(v), math.Float32bits(v)
		}
	}
	return b.constant("float32", words, shape...), values
}

func squareList(n int) object { return object{"list": object{"i": []int{1, n, n, 1}}} }

func (b *builder) input(w, h int) tensor {
	shape := object{"shape": object{"shape": object{"dim": []object{{"size": -1}, {"size": h}, {"size": w}, {"size": 3}}}}}
	return b.node("Placeholder", shape, nil, w, h, 3, func(_, _, _ int) float64 { return float64(2*b.Float32() - 1) })
}

// conv adds a convolution with a bias. Zero channels means depthwise.
func (b *builder) conv(in tensor, size, stride, channels int, padding string) tensor {
	w, h, left, top := (in.w-size)/stride+1, (in.h-size)/stride+1, 0, 0
	if padding == "SAME" {
		w, h = (in.w+stride-1)/stride, (in.h+stride-1)/stride
		left, top = max((w-1)*stride+size-in.w, 0)/2, max((h-1)*stride+size-in.h, 0)/2
	}
	op, out, scale, zeros := "_FusedConv2D", channels, 1/math.Sqrt(float64(size*size*in.c)*(1-b.zeros)), b.zeros
	if channels == 0 {
		op, out, scale, zeros = "FusedDepthwiseConv2dNative", in.c, 1/float64(size), 0
	}
	filterName, filter := b.floats(scale, zeros, size, size, in.c, max(channels, 1))
	biasName, bias := b.floats(0.3, 0, out)
	attr := object{
		"strides": squareList(stride), "padding": object{"s": []byte(padding)},
		"fused_ops": object{"list": object{"s": [][]byte{[]byte("BiasAdd")}}},
	}
	return b.node(op, attr, []string{in.name, filterName, biasName}, w, h, out, func(x, y, c int) float64 {
		sum := bias[c]
		for tap := range size * size {
			x, y := x*stride+tap%size-left, y*stride+tap/size-top
			if channels == 0 {
				sum += filter[tap*in.c+c] * in.at(x, y, c)
				continue
			}
			for k := range in.c {
				sum += filter[(tap*in.c+k)*out+c] * in.at(x, y, k)
			}
		}
		return sum
	})
}

func (b *builder) pad(in tensor, around, channels int) tensor {
	a := uint32(around)
	amounts := b.constant("int32", []uint32{0, 0, a, a, a, a, 0, uint32(channels)}, 4, 2)
	return b.node("Pad", nil, []string{in.name, amounts}, in.w+2*around, in.h+2*around, in.c+channels,
		func(x, y, c int) float64 { return in.at(x-around, y-around, c) })
}

func (b *builder) each(op string, in tensor, other string, value func(x, y, c int) float64) tensor {
	return b.node(op, nil, []string{in.name, other}, in.w, in.h, in.c, value)
}

func (b *builder) add(p, q tensor) tensor {
	return b.each("AddV2", p, q.name, func(x, y, c int) float64 { return p.at(x, y, c) + q.at(x, y, c) })
}

func (b *builder) relu(in tensor) tensor {
	return b.each("Relu", in, "", func(x, y, c int) float64 { return max(in.at(x, y, c), 0) })
}

func (b *builder) prelu(in tensor) tensor {
	name, slopes := b.floats(1, 0, in.c)
	return b.each("Prelu", in, name, func(x, y, c int) float64 { return max(in.at(x, y, c), 0) + slopes[c]*min(in.at(x, y, c), 0) })
}

func (b *builder) sigmoid(in tensor) tensor {
	return b.each("Sigmoid", in, "", func(x, y, c int) float64 { return 1 / (1 + math.Exp(-in.at(x, y, c))) })
}

func (b *builder) maxPool(in tensor) tensor {
	attr := object{"strides": squareList(2), "ksize": squareList(2), "padding": object{"s": []byte("VALID")}}
	return b.node("MaxPool", attr, []string{in.name}, in.w/2, in.h/2, in.c, func(x, y, c int) float64 {
		return max(in.at(2*x, 2*y, c), in.at(2*x+1, 2*y, c), in.at(2*x, 2*y+1, c), in.at(2*x+1, 2*y+1, c))
	})
}

func (b *builder) enlarge(in tensor) tensor {
	attr := object{"half_pixel_centers": object{"b": true}}
	return b.node("ResizeBilinear", attr, []string{in.name}, 2*in.w, 2*in.h, in.c, func(x, y, c int) float64 {
		u, v := max(float64(x)/2-0.25, 0), max(float64(y)/2-0.25, 0)
		x0, y0 := int(u), int(v)
		row := func(y int) float64 {
			return in.at(x0, y, c) + (u-float64(x0))*(in.at(min(x0+1, in.w-1), y, c)-in.at(x0, y, c))
		}
		return row(y0) + (v-float64(y0))*(row(min(y0+1, in.h-1))-row(y0))
	})
}

func (b *builder) depthToSpace(in tensor) tensor {
	return b.node("DepthToSpace", object{"block_size": object{"i": 2}}, []string{in.name}, 2*in.w, 2*in.h, in.c/4,
		func(x, y, c int) float64 { return in.at(x/2, y/2, (y%2*2+x%2)*in.c/4+c) })
}
