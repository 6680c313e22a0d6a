package nn

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// converter turns the nodes that lead to some outputs into layers.
type converter struct {
	*graph
	layers   map[*node]*layer // nil while a node's inputs are being converted
	budget   budget
	declared Shape
}

// nodeError names the node at which a graph went wrong.
type nodeError struct {
	node *node
	err  error
}

func (e *nodeError) Error() string {
	return fmt.Sprintf("the network's node %.100q cannot run: %v", e.node.Name, e.err)
}

var errUnsupported = errors.New("this release does not support its attributes")

func (c *converter) outputs(endings []string) ([]result, error) {
	results := make([]result, len(endings))
	for i, ending := range endings {
		n, err := c.find(ending)
		if err != nil {
			return nil, err
		}
		r := &results[i]
		n = c.finish(n, r)
		if r.layer, err = c.layer(n); err != nil {
			return nil, err
		}
		if r.block == 0 || r.layer.channels%(r.block*r.block) != 0 {
			return nil, &nodeError{n, errors.New("its channels do not fill the squares of depth-to-space")}
		}
	}
	return results, nil
}

// finish notes in r the nodes at the end of a path that are done while copying out, and returns the one before them.
func (c *converter) finish(n *node, r *result) *node {
	r.block = 1
	for range c.nodes {
		switch {
		case n.Op == "Identity", r.block == 1 && (n.Op == "Reshape" || n.Op == "Squeeze"):
		case n.Op == "Sigmoid" && !r.sigmoid:
			r.sigmoid = true
		case n.Op == "DepthToSpace" && r.block == 1:
			r.block = small(n.Attr.Block.I, maxWindow)
		default:
			return n
		}
		n = c.input(n, 0)
	}
	return n
}

func (c *converter) layer(n *node) (*layer, error) {
	if l, seen := c.layers[n]; seen {
		if l == nil {
			return nil, &nodeError{n, errors.New("it is its own input")}
		}
		return l, nil
	}
	c.layers[n] = nil
	l, err := c.convert(n)
	if err == nil && l.channels > maxChannels {
		err = fmt.Errorf("it has more than %d channels", maxChannels)
	}
	if err != nil {
		if _, named := errors.AsType[*nodeError](err); !named {
			err = &nodeError{n, err}
		}
		return nil, err
	}
	c.layers[n] = l
	return l, nil
}

func (c *converter) convert(n *node) (*layer, error) {
	if format := string(n.Attr.Format.S); format != "" && format != "NHWC" {
		return nil, errUnsupported
	}
	switch n.Op {
	case "":
		return nil, errors.New("one of its inputs is missing")
	case "Placeholder":
		return c.placeholder(n)
	case "Add", "AddV2":
		if c.input(n, 1).Op == "Mul" {
			return c.speltPReLU(n)
		}
	}
	if isConv(n) {
		return c.conv(n, true)
	}
	in, err := c.layer(c.input(n, 0))
	if err != nil || n.Op == "Identity" {
		return in, err
	}
	l := &layer{name: n.Name, in: in, channels: in.channels, window: singlePixel()}
	return l, c.describe(l, n)
}

// describe completes l, which reads n's first input.
func (c *converter) describe(l *layer, n *node) (err error) {
	supported := true
	switch n.Op {
	case "Add", "AddV2":
		l.op = opAdd
		if l.residual, err = c.layer(c.input(n, 1)); err == nil && l.residual.channels != l.channels {
			err = errors.New("its inputs differ in their channels")
		}
	case "Relu":
		l.op, l.weights.Slope = opActivate, make([]float32, l.channels)
	case "Prelu":
		l.op = opActivate
		l.weights.Slope, err = c.constant(n, 1).floats(l.channels)
	case "Pad":
		var amounts [8]int
		amounts, err = c.constant(n, 1).paddings()
		l.op, l.channels, supported = opPadChannels, l.channels+amounts[7], slices.Max(amounts[:7]) == 0
	case "MaxPool":
		l.op, l.window = opMaxPool, window{size: 2, stride: 2}
		supported = square(n.Attr.Ksize.List.I) == 2 && square(n.Attr.Strides.List.I) == 2 && string(n.Attr.Padding.S) == "VALID"
	case "ResizeBilinear":
		// The node holds the size for the declared input. We double any size; the sum that follows checks it.
		l.op, l.window, supported = opEnlarge, window{enlarge: true}, n.Attr.HalfPixel.B
	default:
		return fmt.Errorf("this release does not support %.40q there", n.Op)
	}
	if err == nil && !supported {
		return errUnsupported
	}
	return err
}

func (c *converter) placeholder(n *node) (*layer, error) {
	if c.declared != (Shape{}) {
		return nil, errors.New("it is a second input")
	}
	if dims := n.Attr.Shape.Shape.Dim; len(dims) == 4 {
		c.declared = Shape{small(dims[2].Size, maxDeclared), small(dims[1].Size, maxDeclared), small(dims[3].Size, maxChannels)}
	}
	if c.declared.W == 0 || c.declared.H == 0 || c.declared.Channels != 3 {
		return nil, fmt.Errorf("the input must declare three channels and a size of at most %d×%[1]d", maxDeclared)
	}
	return &layer{name: n.Name, op: opInput, channels: 3}, nil
}

func isConv(n *node) bool {
	return slices.Contains([]string{"Conv2D", "_FusedConv2D", "DepthwiseConv2dNative", "FusedDepthwiseConv2dNative"}, n.Op)
}

// conv converts a convolution together with the padding before it, its bias and, if asked, its activation.
func (c *converter) conv(n *node, activation bool) (l *layer, err error) {
	l = &layer{name: n.Name, op: opConv}
	shape := c.constant(n, 1).shape
	if len(shape) != 4 || shape[0] != shape[1] || shape[0] > maxWindow || max(shape[2], shape[3]) > maxChannels {
		return nil, errors.New("its filter is missing, too large or not square")
	}
	source, err := c.convWindow(n, shape[0], &l.window)
	if err != nil {
		return nil, err
	}
	if l.in, err = c.layer(source); err != nil {
		return nil, err
	}
	if l.in.channels != shape[2] {
		return nil, fmt.Errorf("its filter takes %d channels and its input has %d", shape[2], l.in.channels)
	}
	w := &l.weights
	w.In, w.Out = shape[0]*shape[1]*shape[2], shape[3]
	if strings.Contains(n.Op, "Depthwise") {
		l.op, w.In, w.Out = opDepthwise, shape[0]*shape[1], shape[2]
	}
	l.channels = w.Out
	if err := c.budget.spend(w.In, w.Out); err != nil {
		return nil, err
	}
	if w.Values, err = c.constant(n, 1).floats(w.In * w.Out); err != nil {
		return nil, err
	}
	for i, fused := range n.Attr.Fused.List.S {
		switch op := string(fused); {
		case op == "BiasAdd" && i == 0:
			w.Bias, err = c.constant(n, 2).floats(w.Out)
		case op == "Relu" && i == 1:
			w.Slope = make([]float32, w.Out)
		case op == "Prelu" && i == 1:
			w.Slope, err = c.constant(n, 3).floats(w.Out)
		default:
			err = errUnsupported
		}
		if err != nil {
			return nil, err
		}
	}
	if !activation {
		w.Slope = nil
	}
	return l, nil
}

// convWindow sets w and returns the node that the convolution reads, which is the one before any spatial padding.
func (c *converter) convWindow(n *node, size int, w *window) (*node, error) {
	padding, source := string(n.Attr.Padding.S), c.input(n, 0)
	*w = window{size: size, stride: square(n.Attr.Strides.List.I), same: padding == "SAME"}
	if w.stride == 0 || square(n.Attr.Dilations.List.I) != 1 || !w.same && padding != "VALID" {
		return nil, errUnsupported
	}
	if w.same || source.Op != "Pad" {
		return source, nil
	}
	p, err := c.constant(source, 1).paddings()
	if err != nil || max(p[0], p[1], p[6], p[7]) > 0 || slices.Max(p[:]) >= size {
		return source, err
	}
	w.top, w.bottom, w.left, w.right = p[2], p[3], p[4], p[5]
	return c.input(source, 0), nil
}

// speltPReLU converts Relu(x) + Mul(Sub(x, Abs(x)), m) as the embedder's export spells it, with its two faults: m has
// the wrong sign, and where the Relu was fused into a convolution, the other branch lost the negative half.
func (c *converter) speltPReLU(n *node) (l *layer, err error) {
	positive, product := c.input(n, 0), c.input(n, 1)
	difference := c.input(product, 0)
	x, magnitude := c.input(difference, 0), c.input(difference, 1)
	l = &layer{name: n.Name, op: opActivate}
	switch spelt := difference.Op == "Sub" && magnitude.Op == "Abs" && c.input(magnitude, 0) == x; {
	case spelt && positive.Op == "Relu" && c.input(positive, 0) == x:
		l.in, err = c.layer(x)
	case spelt && positive == x && isConv(x):
		l.in, err = c.conv(x, false)
	default:
		err = errors.New("this release supports a product only as part of a PReLU")
	}
	if err != nil {
		return nil, err
	}
	l.channels = l.in.channels
	l.weights.Slope, err = c.constant(product, 1).floats(l.channels)
	for i := range l.weights.Slope {
		l.weights.Slope[i] *= -2
	}
	return l, err
}
