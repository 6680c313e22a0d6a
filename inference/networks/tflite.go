package networks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"edged/inference/nn"
	"edged/internal/kernel"
)

// The numbers in TensorFlow Lite's schema.fbs.
const (
	modelOperatorCodes, modelSubgraphs, modelBuffers                   = 1, 2, 4
	subgraphTensors, subgraphInputs, subgraphOperators                 = 0, 1, 3
	tensorShape, tensorType, tensorBuffer, tensorName, tensorSparsity  = 0, 1, 2, 3, 6
	operatorCode, operatorInputs, operatorOutputs, operatorOptions     = 0, 1, 2, 4
	sparsityDimensions, dimensionSegmentsType, dimensionIndicesType    = 2, 2, 4
	optionPadding, optionStrideW, optionStrideH, optionHalfPixelCentre = 0, 1, 2, 3

	liteAdd, liteConv, liteDepthwise, liteDepthToSpace, liteDequantize, liteMaxPool = 0, 3, 4, 5, 6, 17
	liteReshape, liteResizeBilinear, litePad, litePReLU, liteDensify                = 22, 23, 34, 54, 124
)

// tflite is a TensorFlow Lite model while its operators, which are in order, are read.
type tflite struct {
	allowance
	tensors, buffers []table
	maps             map[int]nn.Output
	sources          map[int]int // of the constants that an operator only decodes
}

// readTFLite returns the part of a model that leads to the tensors whose names have the endings.
func readTFLite(file []byte, outputs ...string) (nn.Graph, error) {
	model := rootOf(file)
	subgraph, codes := model.children(modelSubgraphs)[0], model.children(modelOperatorCodes)
	input := subgraph.integers(subgraphInputs, 4)[0]
	m := tflite{
		tensors: subgraph.children(subgraphTensors), buffers: model.children(modelBuffers),
		maps: map[int]nn.Output{input: {Node: nn.Input()}}, sources: map[int]int{},
	}
	for _, op := range subgraph.children(subgraphOperators) {
		code, inputs, output := codes[op.int32(operatorCode)].int8(0), op.integers(operatorInputs, 4), op.integers(operatorOutputs, 4)[0]
		switch in := m.maps[inputs[0]]; {
		case code == liteDequantize || code == liteDensify:
			m.sources[output] = m.source(inputs[0])
		case code == liteDepthToSpace && in.Block == 0:
			m.maps[output] = nn.Output{Node: in.Node, Block: op.child(operatorOptions).int32(0)}
		case code != liteReshape && in.Block == 0:
			m.maps[output] = nn.Output{Node: m.operator(code, m.tensors[output].text(tensorName), inputs, op.child(operatorOptions))}
		}
	}
	shape := m.tensors[input].integers(tensorShape, 4)
	g := nn.Graph{W: shape[2], H: shape[1]}
	for _, ending := range outputs {
		i := slices.IndexFunc(m.tensors, func(t table) bool { return strings.HasSuffix(t.text(tensorName), ending) })
		if i < 0 {
			return g, fmt.Errorf("the network has no node whose name ends in %q", ending)
		}
		g.Outputs = append(g.Outputs, m.maps[i])
	}
	return g, nil
}

func (m *tflite) operator(code int, name string, inputs []int, options table) nn.Node {
	in := m.maps[inputs[0]].Node
	switch code {
	case liteAdd:
		return fused(in.Add(name, m.maps[inputs[1]].Node), name, options.int8(0))
	case liteConv, liteDepthwise:
		shape, filter, bias := m.constant(inputs[1]).shape, m.floats(inputs[1]), m.floats(inputs[2])
		w := nn.Window{Size: shape[1], Stride: options.int32(optionStrideW), Same: options.int8(optionPadding) == 0}
		activation := map[int]int{liteConv: 3, liteDepthwise: 4}[code] // the two dilations follow it
		if shape[1] != shape[2] || options.int32(optionStrideH) != w.Stride || max(options.int32(activation+1), options.int32(activation+2)) > 1 {
			break
		} else if code == liteDepthwise {
			return fused(in.Depthwise(name, w, filter, bias), name, options.int8(activation))
		}
		return fused(in.Conv(name, w, kernel.Transposed(filter, shape[0], len(filter)/shape[0]), bias), name, options.int8(activation))
	case litePReLU:
		return in.PReLU(name, m.floats(inputs[1]))
	case litePad:
		return pad(in, name, m.constant(inputs[1]))
	case liteMaxPool:
		if [...]int{options.int32(1), options.int32(2), options.int32(3), options.int32(4)} == [...]int{2, 2, 2, 2} { // strides and size
			return fused(in.MaxPool(name), name, options.int8(5))
		}
	case liteResizeBilinear:
		// The file holds the size for the declared input. We double any size; the sum that follows checks it.
		if options.int8(optionHalfPixelCentre) == 1 {
			return in.Enlarge(name)
		}
	}
	return nn.Failed(name, errUnsupported)
}

func fused(n nn.Node, name string, activation int) nn.Node {
	switch activation {
	case 0:
		return n
	case 1:
		return n.ReLU(name)
	}
	return nn.Failed(name, errors.New("its activation is not supported"))
}

func (m *tflite) source(tensor int) int {
	if source, ok := m.sources[tensor]; ok {
		return source
	}
	return tensor
}

func (m *tflite) constant(tensor int) constant {
	t := m.tensors[m.source(tensor)]
	dtype := map[int]string{0: "float32", 1: "float16", 2: "int32"}[t.int8(tensorType)]
	return constant{t.integers(tensorShape, 4), dtype, m.buffers[t.int32(tensorBuffer)].raw(0, 1)}
}

// floats also spreads out a sparse filter, whose last dimension is stored as compressed rows.
func (m *tflite) floats(tensor int) []float32 {
	c, dimensions := m.constant(tensor), m.tensors[m.source(tensor)].child(tensorSparsity).children(sparsityDimensions)
	if len(dimensions) == 0 {
		return m.take(c.floats())
	}
	last := dimensions[len(dimensions)-1]
	union := func(typeField int) []int { return last.child(typeField+1).integers(0, 8>>last.int8(typeField)) }
	starts, columns, stored, width := union(dimensionSegmentsType), union(dimensionIndicesType), c.floats(), c.shape[len(c.shape)-1]
	dense := m.take(make([]float32, min(int64(len(starts)-1)*int64(width), nn.MaxWeights+1)))
	for row := range len(starts) - 1 {
		for i := starts[row]; i < starts[row+1]; i++ {
			dense[row*width:][:width][columns[i]] = stored[i]
		}
	}
	return dense
}
