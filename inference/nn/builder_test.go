package nn_test

import (
	"math"
	"math/rand/v2"

	"edged/inference/nn"
)

// builder makes a graph, and computes each node from its definition as it goes.
type builder struct {
	*rand.Rand
	zeros float64 // the share of zero weights in full convolutions
}

// tensor is a node and its values, in NHWC order.
type tensor struct {
	nn.Output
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

func graphOf(input tensor, outputs ...tensor) nn.Graph {
	g := nn.Graph{W: input.w, H: input.h}
	for _, t := range outputs {
		g.Outputs = append(g.Outputs, t.Output)
	}
	return g
}

func define(n nn.Node, w, h, c int, value func(x, y, c int) float64) tensor {
	t := tensor{nn.Output{Node: n}, w, h, c, make([]float64, w*h*c)}
	for i := range t.values {
		t.values[i] = value(i/c%w, i/c/w, i%c)
	}
	return t
}

func (b *builder) floats(scale, zeros float64, count int) []float32 {
	values := make([]float32, count)
	for i := range values {
		if v := float32(scale * b.NormFloat64()); b.Float64() >= zeros {
			values[i] = v
		}
	}
	return values
}

func (b *builder) input(w, h int) tensor {
	return define(nn.Input(), w, h, 3, func(_, _, _ int) float64 { return float64(2*b.Float32() - 1) })
}

// conv adds a convolution with a bias. Zero channels means depthwise.
func (b *builder) conv(in tensor, size, stride, channels int, padding string) tensor {
	w, h, left, top := (in.w-size)/stride+1, (in.h-size)/stride+1, 0, 0
	if padding == "SAME" {
		w, h = (in.w+stride-1)/stride, (in.h+stride-1)/stride
		left, top = max((w-1)*stride+size-in.w, 0)/2, max((h-1)*stride+size-in.h, 0)/2
	}
	op, out, scale, zeros := in.Conv, channels, 1/math.Sqrt(float64(size*size*in.c)*(1-b.zeros)), b.zeros
	if channels == 0 {
		op, out, scale, zeros = in.Depthwise, in.c, 1/float64(size), 0
	}
	filter, bias := b.floats(scale, zeros, size*size*in.c*max(channels, 1)), b.floats(0.3, 0, out)
	return define(op("conv", nn.Window{Size: size, Stride: stride, Same: padding == "SAME"}, filter, bias), w, h, out, func(x, y, c int) float64 {
		sum := float64(bias[c])
		for tap := range size * size {
			x, y := x*stride+tap%size-left, y*stride+tap/size-top
			if channels == 0 {
				sum += float64(filter[tap*in.c+c]) * in.at(x, y, c)
				continue
			}
			for k := range in.c {
				sum += float64(filter[(tap*in.c+k)*out+c]) * in.at(x, y, k)
			}
		}
		return sum
	})
}

func (b *builder) pad(in tensor, around, channels int) tensor {
	n := in.Pad(around)
	if channels > 0 {
		n = in.PadChannels("pad", channels)
	}
	return define(n, in.w+2*around, in.h+2*around, in.c+channels, func(x, y, c int) float64 { return in.at(x-around, y-around, c) })
}

func (b *builder) add(p, q tensor) tensor {
	return define(p.Add("add", q.Node), p.w, p.h, p.c, func(x, y, c int) float64 { return p.at(x, y, c) + q.at(x, y, c) })
}

func (b *builder) relu(in tensor) tensor {
	return define(in.ReLU("relu"), in.w, in.h, in.c, func(x, y, c int) float64 { return max(in.at(x, y, c), 0) })
}

func (b *builder) prelu(in tensor) tensor {
	slopes := b.floats(1, 0, in.c)
	return define(in.PReLU("prelu", slopes), in.w, in.h, in.c, func(x, y, c int) float64 {
		return max(in.at(x, y, c), 0) + float64(slopes[c])*min(in.at(x, y, c), 0)
	})
}

func (b *builder) maxPool(in tensor) tensor {
	return define(in.MaxPool("pool"), in.w/2, in.h/2, in.c, func(x, y, c int) float64 {
		return max(in.at(2*x, 2*y, c), in.at(2*x+1, 2*y, c), in.at(2*x, 2*y+1, c), in.at(2*x+1, 2*y+1, c))
	})
}

func (b *builder) enlarge(in tensor) tensor {
	return define(in.Enlarge("enlarge"), 2*in.w, 2*in.h, in.c, func(x, y, c int) float64 {
		u, v := max(float64(x)/2-0.25, 0), max(float64(y)/2-0.25, 0)
		x0, y0 := int(u), int(v)
		row := func(y int) float64 {
			return in.at(x0, y, c) + (u-float64(x0))*(in.at(min(x0+1, in.w-1), y, c)-in.at(x0, y, c))
		}
		return row(y0) + (v-float64(y0))*(row(min(y0+1, in.h-1))-row(y0))
	})
}

func (b *builder) sigmoidOfDepthToSpace(in tensor) tensor {
	t := define(in.Node, 2*in.w, 2*in.h, in.c/4, func(x, y, c int) float64 {
		return 1 / (1 + math.Exp(-in.at(x/2, y/2, (y%2*2+x%2)*in.c/4+c)))
	})
	t.Block, t.Sigmoid = 2, true
	return t
}
