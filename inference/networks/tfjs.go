package networks

import (
	"errors"
	"slices"
	"strings"

	"edged/inference/nn"
)

// tfjs turns the nodes that lead to some outputs into a graph. Packs of format 2 hold their networks in this form.
type tfjs struct {
	*tfjsGraph
	allowance
	built map[*tfjsNode]nn.Node
	w, h  int
}

// readTFJS returns the part of a TF.js graph model that leads to the nodes whose names have the endings.
func readTFJS(text, weights []byte, outputs ...string) (g nn.Graph, err error) {
	c := tfjs{built: map[*tfjsNode]nn.Node{}}
	if c.tfjsGraph, err = parseTFJS(text, weights); err != nil {
		return g, err
	}
	for _, ending := range outputs {
		n, err := c.find(ending)
		if err != nil {
			return g, err
		}
		g.Outputs = append(g.Outputs, c.output(n))
	}
	g.W, g.H = c.w, c.h
	return g, nil
}

// output takes the nodes at the end of a path that are done while copying out.
func (c *tfjs) output(n *tfjsNode) (o nn.Output) {
	for range c.nodes {
		switch {
		case n.Op == "Identity", o.Block == 0 && (n.Op == "Reshape" || n.Op == "Squeeze"):
		case n.Op == "Sigmoid" && !o.Sigmoid:
			o.Sigmoid = true
		case n.Op == "DepthToSpace" && o.Block == 0:
			o.Block = integer(n.Attr.Block.I)
		default:
			o.Node = c.node(n)
			return o
		}
		n = c.input(n, 0)
	}
	return o
}

func (c *tfjs) node(n *tfjsNode) nn.Node {
	if _, seen := c.built[n]; !seen {
		c.built[n] = nn.Failed(n.Name, errors.New("it is its own input"))
		c.built[n] = c.convert(n)
	}
	return c.built[n]
}

func (c *tfjs) convert(n *tfjsNode) nn.Node {
	switch format, dims := string(n.Attr.Format.S), n.Attr.Shape.Shape.Dim; {
	case n.Op == "":
		return nn.Node{}
	case format != "" && format != "NHWC":
		return nn.Failed(n.Name, errUnsupported)
	case n.Op == "Placeholder" && len(dims) == 4 && c.w == 0:
		c.w, c.h = integer(dims[2].Size), integer(dims[1].Size)
		return nn.Input()
	case isConv(n):
		return c.conv(n, true)
	case strings.HasPrefix(n.Op, "Add") && c.input(n, 1).Op == "Mul":
		return c.speltPReLU(n)
	}
	switch in := c.node(c.input(n, 0)); n.Op {
	case "Identity":
		return in
	case "Add", "AddV2":
		return in.Add(n.Name, c.node(c.input(n, 1)))
	case "Relu":
		return in.ReLU(n.Name)
	case "Prelu":
		return in.PReLU(n.Name, c.floats(n, 1))
	case "Pad":
		return pad(in, n.Name, c.constant(n, 1))
	case "MaxPool":
		if square(n.Attr.Ksize.List.I) == 2 && square(n.Attr.Strides.List.I) == 2 && string(n.Attr.Padding.S) == "VALID" {
			return in.MaxPool(n.Name)
		}
	case "ResizeBilinear":
		if n.Attr.HalfPixel.B {
			return in.Enlarge(n.Name)
		}
	}
	return nn.Failed(n.Name, errUnsupported)
}

func (c *tfjs) floats(n *tfjsNode, input int) []float32 { return c.take(c.constant(n, input).floats()) }

func isConv(n *tfjsNode) bool {
	return slices.Contains([]string{"Conv2D", "_FusedConv2D", "DepthwiseConv2dNative", "FusedDepthwiseConv2dNative"}, n.Op)
}

// conv converts a convolution together with its bias and, if asked, its activation.
func (c *tfjs) conv(n *tfjsNode, activate bool) nn.Node {
	shape, padding, fused := c.constant(n, 1).shape, string(n.Attr.Padding.S), n.Attr.Fused.List.S
	if len(shape) != 4 || shape[0] != shape[1] || square(n.Attr.Dilations.List.I) != 1 || padding != "SAME" && padding != "VALID" {
		return nn.Failed(n.Name, errUnsupported)
	}
	var bias []float32
	if len(fused) > 0 && string(fused[0]) == "BiasAdd" {
		bias, fused = c.floats(n, 2), fused[1:]
	}
	filter := nn.Node.Conv
	if strings.Contains(n.Op, "Depthwise") {
		filter = nn.Node.Depthwise
	}
	w := nn.Window{Size: shape[0], Stride: square(n.Attr.Strides.List.I), Same: padding == "SAME"}
	switch out := filter(c.node(c.input(n, 0)), n.Name, w, c.floats(n, 1), bias); {
	case len(fused) == 0 || !activate:
		return out
	case string(fused[0]) == "Relu":
		return out.ReLU(n.Name)
	case string(fused[0]) == "Prelu":
		return out.PReLU(n.Name, c.floats(n, 3))
	}
	return nn.Failed(n.Name, errUnsupported)
}

// speltPReLU converts Relu(x) + Mul(Sub(x, Abs(x)), m) as format 2's embedder spells it, with its two faults: m has
// the wrong sign, and where the Relu was fused into a convolution, the other branch lost the negative half.
func (c *tfjs) speltPReLU(n *tfjsNode) nn.Node {
	positive, product := c.input(n, 0), c.input(n, 1)
	difference, slopes := c.input(product, 0), c.floats(product, 1)
	x, magnitude := c.input(difference, 0), c.input(difference, 1)
	for i := range slopes {
		slopes[i] *= -2
	}
	switch spelt := difference.Op == "Sub" && magnitude.Op == "Abs" && c.input(magnitude, 0) == x; {
	case spelt && positive.Op == "Relu" && c.input(positive, 0) == x:
		return c.node(x).PReLU(n.Name, slopes)
	case spelt && positive == x && isConv(x):
		return c.conv(x, false).PReLU(n.Name, slopes)
	}
	return nn.Failed(n.Name, errors.New("this release supports a product only as part of a PReLU"))
}
