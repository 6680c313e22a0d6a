package nn

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/x448/float16"
)

// graph is a TF.js graph model: nodes that name their inputs, and constants stored in the order of a manifest.
type graph struct {
	nodes     []*node
	byName    map[string]*node
	constants map[string]constant
}

type node struct {
	Name, Op string
	Input    []string
	Attr     struct {
		Strides, Dilations, Ksize struct{ List struct{ I []json.Number } }
		Padding                   struct{ S []byte }
		Format                    struct{ S []byte }                  `json:"data_format"`
		Fused                     struct{ List struct{ S [][]byte } } `json:"fused_ops"`
		HalfPixel                 struct{ B bool }                    `json:"half_pixel_centers"`
		Block                     struct{ I json.Number }             `json:"block_size"`
		Shape                     struct {
			Shape struct{ Dim []struct{ Size json.Number } }
		}
	}
}

// constant is a tensor whose bytes have not been decoded yet.
type constant struct {
	shape []int
	dtype string
	data  []byte
}

type manifestEntry struct {
	Name, Dtype  string
	Shape        []int
	Quantization struct{ Dtype string }
}

func parseGraph(s Source) (*graph, error) {
	if len(s.Graph) > MaxGraphBytes {
		return nil, fmt.Errorf("the network's graph is over %d MB", MaxGraphBytes>>20)
	}
	// Counting first keeps a list of a million empty nodes from being allocated.
	if objects := bytes.Count(s.Graph, []byte("{")); objects > 32*maxNodes {
		return nil, fmt.Errorf("the network's graph has %d objects, which is too many", objects)
	}
	var file struct {
		ModelTopology   struct{ Node []*node }
		WeightsManifest []struct{ Weights []manifestEntry }
	}
	if err := json.Unmarshal(s.Graph, &file); err != nil {
		return nil, fmt.Errorf("the network is not a TF.js graph: %w", err)
	}
	g := &graph{nodes: file.ModelTopology.Node, byName: map[string]*node{}, constants: map[string]constant{}}
	if len(g.nodes) == 0 || len(g.nodes) > maxNodes || slices.Contains(g.nodes, nil) {
		return nil, fmt.Errorf("the network must have between 1 and %d nodes", maxNodes)
	}
	for _, n := range g.nodes {
		g.byName[n.Name] = n
	}
	rest := s.Weights
	for _, group := range file.WeightsManifest {
		for _, entry := range group.Weights {
			c, err := entry.take(rest)
			if err != nil {
				return nil, fmt.Errorf("the network's weights %.100q %w", entry.Name, err)
			}
			g.constants[entry.Name], rest = c, rest[len(c.data):]
		}
	}
	if len(rest) > 0 {
		return nil, fmt.Errorf("the network has %d more bytes of weights than its graph lists", len(rest))
	}
	return g, nil
}

// take finds the entry's bytes at the start of data.
func (e manifestEntry) take(data []byte) (constant, error) {
	c := constant{shape: e.Shape, dtype: cmp.Or(e.Quantization.Dtype, e.Dtype)}
	size := map[string]int{"float16": 2, "float32": 4, "int32": 4}[c.dtype]
	if size == 0 {
		return c, fmt.Errorf("are of the unsupported type %.20q", c.dtype)
	}
	for _, side := range e.Shape {
		if side < 1 || side > len(data)/size {
			return c, errShort
		}
		size *= side
	}
	if size > len(data) {
		return c, errShort
	}
	c.data = data[:size]
	return c, nil
}

var errShort = errors.New("are empty or cut short")

// find returns the first node whose name has the given ending.
func (g *graph) find(ending string) (*node, error) {
	i := slices.IndexFunc(g.nodes, func(n *node) bool { return n.Op != "Const" && strings.HasSuffix(n.Name, ending) })
	if i < 0 {
		return nil, fmt.Errorf("the network has no node whose name ends in %q", ending)
	}
	return g.nodes[i], nil
}

// input returns the node that is n's input i, or an empty one if there is none.
func (g *graph) input(n *node, i int) *node {
	if i < len(n.Input) && g.byName[n.Input[i]] != nil {
		return g.byName[n.Input[i]]
	}
	return &node{Name: n.Name}
}

// constant returns n's input i, or an empty constant if that is none.
func (g *graph) constant(n *node, i int) constant {
	if i >= len(n.Input) {
		return constant{}
	}
	return g.constants[n.Input[i]]
}

// floats decodes a constant of exactly count finite values.
func (c constant) floats(count int) ([]float32, error) {
	half := c.dtype == "float16" && len(c.data) == 2*count
	if !half && (c.dtype != "float32" || len(c.data) != 4*count) {
		return nil, fmt.Errorf("it lacks a constant of %d numbers", count)
	}
	values := make([]float32, count)
	for i := range values {
		if half {
			values[i] = float16.Frombits(binary.LittleEndian.Uint16(c.data[2*i:])).Float32()
		} else {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(c.data[4*i:]))
		}
		if values[i]-values[i] != 0 {
			return nil, errors.New("one of its weights is not a finite number")
		}
	}
	return values, nil
}

// paddings decodes the amounts before and after each of the axes N, H, W and C.
func (c constant) paddings() (amounts [8]int, err error) {
	if c.dtype != "int32" || len(c.data) != 4*len(amounts) {
		return amounts, errors.New("its padding is not a constant of 4×2 integers")
	}
	for i := range amounts {
		amount := binary.LittleEndian.Uint32(c.data[4*i:])
		if amount > maxChannels {
			return amounts, errors.New("its padding is out of range")
		}
		amounts[i] = int(amount)
	}
	return amounts, nil
}

// square reads an attribute of the form [1, n, n, 1] as n. A missing one is 1; any other is 0.
func square(list []json.Number) int {
	if len(list) == 0 {
		return 1
	}
	if len(list) != 4 || list[0] != "1" || list[3] != "1" || list[1] != list[2] {
		return 0
	}
	return small(list[1], maxWindow)
}

// small reads an integer from 1 to limit. Anything else is 0.
func small(number json.Number, limit int) int {
	n, err := number.Int64()
	if err != nil || n < 1 || n > int64(limit) {
		return 0
	}
	return int(n)
}
