package nn_test

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"edged/inference/nn"
	"edged/internal/kernel"
)

// randomGraph joins blocks like those of the three networks, and ones that they lack, at awkward sizes. Even seeds use
// the operations of the planar layout and odd ones those of the interleaved.
func randomGraph(seed uint64, side int) (b *builder, input tensor, outputs []tensor) {
	b = &builder{Rand: rand.New(rand.NewPCG(seed, 2)), zeros: []float64{0.8, 0}[seed%2]}
	activate, halve := b.relu, func(t tensor) tensor { return b.conv(b.pad(t, 1, 0), 3, 2, 0, "VALID") }
	channels := func() int { return 1 + b.IntN(20) }
	blocks := []func(tensor) tensor{
		func(t tensor) tensor { return b.conv(t, 1, 1, channels(), "SAME") },
		func(t tensor) tensor { return activate(b.conv(t, 3, 1+b.IntN(2), 0, "SAME")) },
		func(t tensor) tensor {
			return activate(b.add(t, b.conv(b.conv(t, 3, 1, 0, "SAME"), 1, 1, t.c, "VALID")))
		},
		func(t tensor) tensor {
			return b.add(b.conv(activate(b.conv(t, 1, 1, channels(), "SAME")), 1, 1, t.c, "SAME"), t)
		},
		func(t tensor) tensor { return b.add(activate(t), b.add(t, t)) },
		func(t tensor) tensor { return b.conv(halve(t), 1, 1, channels(), "VALID") },
		func(t tensor) tensor { return b.pad(t, 0, channels()) },
		func(t tensor) tensor { return b.conv(t, 3, 2, channels(), "SAME") },
		func(t tensor) tensor {
			if t.w%2+t.h%2 > 0 {
				return t
			} else if seed%2 == 0 {
				return b.add(b.conv(t, 1, 1, t.c, "SAME"), b.enlarge(activate(halve(t))))
			}
			return b.add(b.pad(b.maxPool(t), 0, 5), b.conv(halve(t), 1, 1, t.c+5, "VALID"))
		},
	}
	blocks = append(blocks, blocks[len(blocks)-1])
	if seed%2 == 1 {
		activate = b.prelu
		blocks = append(blocks, func(t tensor) tensor { return activate(b.conv(t, 5, 1+b.IntN(3), b.IntN(3), "SAME")) })
	}
	input = b.input(1+b.IntN(side), 1+b.IntN(3*side))
	t := b.conv(input, 3, 2, channels(), "SAME")
	for range 1 + b.IntN(7) {
		if b.IntN(4) == 0 {
			outputs = append(outputs, t)
		}
		t = blocks[b.IntN(len(blocks))](t)
	}
	if t.c%4 == 0 {
		t = b.sigmoid(b.depthToSpace(t))
	}
	return b, input, append(outputs, t)
}

func names(tensors []tensor) (names []string) {
	for _, t := range tensors {
		names = append(names, t.name)
	}
	return names
}

func TestRandomGraphs(t *testing.T) {
	count := uint64(400)
	if testing.Short() {
		count = 40
	}
	for _, set := range kernel.Available() {
		t.Run(set.String(), func(t *testing.T) {
			var last *nn.Runner
			for seed := range count {
				b, input, outputs := randomGraph(seed, 50)
				n, err := nn.LoadFor(set, b.source(t), names(outputs)...)
				if err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
				r := n.NewRunner()
				r.Share(cmp.Or(last, r))
				r.RunWhere(make([]float32, len(input.values)), input.w, input.h, 1)
				for i, got := range r.Run(input.planes(), input.w, input.h) {
					near := func(got float32, want float64) bool { return math.Abs(float64(got)-want) < 1e-4*(1+math.Abs(want)) }
					if !slices.EqualFunc(got, outputs[i].values, near) {
						t.Fatalf("seed %d: %s differs from its definition", seed, outputs[i].name)
					}
				}
				last = r
				r.Run(slices.Repeat([]float32{float32(math.NaN())}, len(input.values)), input.w, input.h)
			}
		})
	}
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	// The graph is an input, a convolution called out and whatever a case adds.
	for _, c := range []struct {
		want  string
		spoil func(b *builder, out tensor) tensor
	}{
		{"cut short", func(b *builder, out tensor) tensor { b.weights = b.weights[1:]; return out }},
		{"cut short", func(b *builder, out tensor) tensor { b.manifest[0]["shape"] = []int{1 << 30, 1 << 30, 16}; return out }},
		{"more bytes", func(b *builder, out tensor) tensor { b.weights = append(b.weights, 0); return out }},
		{"unsupported type", func(b *builder, out tensor) tensor { b.manifest[0]["dtype"] = "uint8"; return out }},
		{"not a finite", func(b *builder, out tensor) tensor { copy(b.weights, "\xff\xff\xff\xff"); return out }},
		{"its own input", func(b *builder, out tensor) tensor { b.nodes[1]["input"].([]string)[0] = out.name; return out }},
		{"inputs is missing", func(b *builder, out tensor) tensor { b.nodes[0]["name"] = "other"; return out }},
		{`"Softmax"`, func(b *builder, out tensor) tensor { b.nodes[1]["op"] = "Softmax"; return out }},
		{"no node whose name", func(_ *builder, _ tensor) tensor { return tensor{name: "absent"} }},
		{"attributes", func(b *builder, out tensor) tensor {
			b.nodes[1]["attr"].(object)["dilations"] = squareList(2)
			return out
		}},
		{"differ in their channels", func(b *builder, out tensor) tensor { return b.add(out, b.pad(out, 0, 1)) }},
		{"does not fit", func(b *builder, out tensor) tensor { return b.add(out, b.maxPool(out)) }},
		{"no kernel", func(b *builder, out tensor) tensor { return b.prelu(b.enlarge(out)) }},
		{"more than 2048 channels", func(b *builder, out tensor) tensor { return b.pad(out, 0, 2048) }},
		{"million weights", func(b *builder, out tensor) tensor {
			for out = b.pad(out, 0, 2000); len(b.nodes) < 20; {
				out = b.add(out, out)
			}
			return out
		}},
		{"between 1 and", func(b *builder, out tensor) tensor { b.nodes = slices.Repeat(b.nodes, 2100); return out }},
		{"too many", func(b *builder, out tensor) tensor { b.nodes = slices.Repeat([]object{{}}, 200_000); return out }},
		{"over 4 MB", func(b *builder, out tensor) tensor { b.nodes[0]["x"] = make([]byte, nn.MaxGraphBytes); return out }},
	} {
		b := &builder{Rand: rand.New(rand.NewPCG(1, 2))}
		out := c.spoil(b, b.conv(b.input(8, 8), 3, 2, 4, "SAME"))
		if _, err := nn.Load(b.source(t), out.name); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
}

// Whatever loads must run, at any size that it accepts, and fill the shapes that it promised.
func FuzzLoad(f *testing.F) {
	for seed := range uint64(16) {
		b, input, outputs := randomGraph(seed, 12)
		s := b.source(f)
		f.Add(s.Graph, uint16(len(s.Weights)/4), strings.Join(names(outputs), " "), uint8(input.w), uint8(input.h), s.Weights[max(len(s.Weights)-64, 0):])
	}
	f.Fuzz(func(t *testing.T, graph []byte, words uint16, outputs string, w, h uint8, last []byte) {
		// Zero is a valid weight and a valid padding, and keeps the input small enough for the graph to get the changes.
		weights := append(bytes.Repeat([]byte{0}, max(4*int(words)-len(last), 0)), last...)
		n, err := nn.Load(nn.Source{Graph: graph, Weights: weights}, strings.Fields(outputs)...)
		if err != nil {
			return
		}
		shapes, _ := n.Shapes(int(w), int(h))
		got := n.NewRunner().RunWhere(make([]float32, 3*int(w)*int(h)), int(w), int(h), float32(w%3)-1)
		if !slices.EqualFunc(got, shapes, func(values []float32, s nn.Shape) bool { return len(values) == s.W*s.H*s.Channels }) {
			t.Errorf("the outputs do not have the shapes %v", shapes)
		}
	})
}
