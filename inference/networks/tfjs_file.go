package networks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// tfjsGraph is a TF.js graph model: nodes that name their inputs, and constants stored in the order of a manifest.
type tfjsGraph struct {
	nodes     []*tfjsNode
	byName    map[string]*tfjsNode
	constants map[string]constant
}

type tfjsNode struct {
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

type manifestEntry struct {
	Name, Dtype  string
	Shape        []int
	Quantization struct{ Dtype string }
}

const maxGraphBytes, maxNodes = 4 << 20, 4096

func parseTFJS(text, weights []byte) (*tfjsGraph, error) {
	if len(text) > maxGraphBytes {
		return nil, fmt.Errorf("the network's graph is over %d MB", maxGraphBytes>>20)
	}
	// Counting first keeps a list of a million empty nodes from being allocated.
	if objects := bytes.Count(text, []byte("{")); objects > 32*maxNodes {
		return nil, fmt.Errorf("the network's graph has %d objects, which is too many", objects)
	}
	var file struct {
		ModelTopology   struct{ Node []*tfjsNode }
		WeightsManifest []struct{ Weights []manifestEntry }
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("the network is not a TF.js graph: %w", err)
	}
	g := &tfjsGraph{nodes: file.ModelTopology.Node, byName: map[string]*tfjsNode{}, constants: map[string]constant{}}
	if len(g.nodes) == 0 || len(g.nodes) > maxNodes || slices.Contains(g.nodes, nil) {
		return nil, fmt.Errorf("the network must have between 1 and %d nodes", maxNodes)
	}
	for _, n := range g.nodes {
		g.byName[n.Name] = n
	}
	rest := weights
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
func (g *tfjsGraph) find(ending string) (*tfjsNode, error) {
	i := slices.IndexFunc(g.nodes, func(n *tfjsNode) bool { return n.Op != "Const" && strings.HasSuffix(n.Name, ending) })
	if i < 0 {
		return nil, fmt.Errorf("the network has no node whose name ends in %q", ending)
	}
	return g.nodes[i], nil
}

// input returns the node that is n's input i, or an empty one if there is none.
func (g *tfjsGraph) input(n *tfjsNode, i int) *tfjsNode {
	if i < len(n.Input) && g.byName[n.Input[i]] != nil {
		return g.byName[n.Input[i]]
	}
	return &tfjsNode{Name: n.Name}
}

// constant returns n's input i, or an empty constant if that is none.
func (g *tfjsGraph) constant(n *tfjsNode, i int) constant {
	if i >= len(n.Input) {
		return constant{}
	}
	return g.constants[n.Input[i]]
}

// square reads an attribute of the form [1, n, n, 1] as n. A missing one is 1; any other is 0.
func square(list []json.Number) int {
	if len(list) == 0 {
		return 1
	}
	if len(list) != 4 || list[0] != "1" || list[3] != "1" || list[1] != list[2] {
		return 0
	}
	return integer(list[1])
}

// integer is 0 for anything but a small whole number.
func integer(number json.Number) int {
	n, _ := strconv.ParseInt(string(number), 10, 16)
	return int(n)
}
