package kernel

// The kernels that training needs beside the layers themselves. Channels come in whole pairs of vectors.

// Gate sets dst to src, times the channel's slope wherever before is negative. With before as src that is PReLU, and
// with a gradient as src it is PReLU's derivative. src and before have dst's stride.
func (s Set) Gate(dst Pixels, src, before, slopes []float32, pixels int) {
	for _, values := range [...][]float32{dst.Values, src, before} {
		Pixels{values, dst.Stride}.check(pixels, len(slopes))
	}
	s.gate(&gateArgs{
		dst: dst.Values, src: src, before: before, slopes: slopes,
		strideBytes: 4 * dst.Stride, pixels: pixels, vectors: len(slopes) / s.Lanes(),
	})
}

type gateArgs struct {
	dst, src, before, slopes     []float32
	strideBytes, pixels, vectors int
}

func gateGo(a *gateArgs) {
	for p := range a.pixels {
		for c, slope := range a.slopes[:a.vectors*goLanes] {
			at := p*a.strideBytes/4 + c
			if a.before[at] >= 0 {
				slope = 1
			}
			a.dst[at] = slope * a.src[at]
		}
	}
}

// AddOuterProducts adds left[i] × right[j] of every pixel to dst, which has rows × columns values. Rows come in fours.
func (s Set) AddOuterProducts(dst []float32, left, right Pixels, rows, columns, pixels int) {
	// So many pixels of one panel of right stay in the first cache while all of left passes.
	const block = 196
	left.check(pixels, rows)
	right.check(pixels, columns)
	_ = dst[rows*columns-1]
	a := outerArgs{dstBytes: 4 * columns, leftBytes: 4 * left.Stride, rightBytes: 4 * right.Stride, quads: rows / 4}
	for first := 0; first < pixels; first += block {
		a.left, a.pixels = left.Values[first*left.Stride:], min(block, pixels-first)
		for column := 0; column < columns; column += 2 * s.Lanes() {
			a.dst, a.right = dst[column:], right.Values[first*right.Stride+column:]
			s.outer(&a)
		}
	}
}

// outerArgs asks for two vectors of columns.
type outerArgs struct {
	dst, left, right                []float32
	dstBytes, leftBytes, rightBytes int
	quads, pixels                   int
}

func outerGo(a *outerArgs) {
	for p := range a.pixels {
		for i, x := range a.left[p*a.leftBytes/4:][:4*a.quads] {
			for j, y := range a.right[p*a.rightBytes/4:][:2*goLanes] {
				a.dst[i*a.dstBytes/4+j] += x * y
			}
		}
	}
}

// AddProducts adds left[c] × right[c] of every pixel to dst[c].
func (s Set) AddProducts(dst []float32, left, right Pixels, pixels int) {
	left.check(pixels, len(dst))
	right.check(pixels, len(dst))
	s.products(&productsArgs{
		dst: dst, left: left.Values, right: right.Values,
		leftBytes: 4 * left.Stride, rightBytes: 4 * right.Stride, pixels: pixels, vectors: len(dst) / s.Lanes(),
	})
}

type productsArgs struct {
	dst, left, right                       []float32
	leftBytes, rightBytes, pixels, vectors int
}

func productsGo(a *productsArgs) {
	for p := range a.pixels {
		for c := range a.vectors * goLanes {
			a.dst[c] += a.left[p*a.leftBytes/4+c] * a.right[p*a.rightBytes/4+c]
		}
	}
}

// Plus returns the layer with a share of a change added: In rows for the values, then one for the bias.
func (w Weights) Plus(change []float32, share float32) Weights {
	sum := make([]float32, len(change))
	for i, v := range change {
		sum[i] = share * v
	}
	for i, v := range w.Values {
		sum[i] += v
	}
	for i, v := range w.Bias {
		sum[len(w.Values)+i] += v
	}
	w.Values, w.Bias = sum[:len(w.Values)], sum[len(w.Values):]
	return w
}
