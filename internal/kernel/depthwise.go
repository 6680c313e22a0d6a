package kernel

// Depthwise is a 3×3 filter for each channel of interleaved pixels, with its bias and activation.
type Depthwise struct {
	set                       Set
	stride, vectors, activate int
	panels                    []float32 // each one vector of channels wide
}

// NewDepthwise packs a layer whose nine inputs are the taps, row by row. The stride is 1 or 2.
func (s Set) NewDepthwise(w Weights, stride int) *Depthwise {
	d := &Depthwise{set: s, stride: stride, vectors: s.Round(w.Out) / s.Lanes(), activate: flag(w.Slope != nil)}
	for first := 0; first < w.Out; first += s.Lanes() {
		d.panels = w.appendPanel(d.panels, w.Out, 9, first, s.Lanes())
	}
	return d
}

// Apply computes a row of pixels from three rows of width pixels, which have dst's stride. They may be padded by one
// pixel on each side: padLeft is 0 or 1.
func (d *Depthwise) Apply(dst Pixels, rows [3][]float32, width, padLeft, pixels int) {
	channels := d.vectors * d.set.Lanes()
	dst.check(pixels, channels)
	reach := d.stride*(pixels-1) + 3 - padLeft
	for _, row := range rows {
		Pixels{row, dst.Stride}.check(max(width, reach-1), channels)
	}
	a := depthwiseArgs{weights: d.panels, srcBytes: 4 * dst.Stride, stride: d.stride, vectors: d.vectors, activate: d.activate}
	for x := 0; x < pixels; {
		switch left := pixels - x; {
		case left%12 == 0:
			a.tile = 12
		case left%7 == 0:
			a.tile = 7
		case left >= 6:
			a.tile = 6
		case left >= 3:
			a.tile = 3
		default:
			a.tile = 1
		}
		first := d.stride*x - padLeft
		for i, row := range rows {
			a.rows[i] = row[max(first, 0)*dst.Stride:]
		}
		a.dst, a.tiles, a.padLeft = dst.Values[x*dst.Stride:], (pixels-x)/a.tile, flag(first < 0)
		x += a.tiles * a.tile
		a.padRight = flag(x == pixels && reach > width)
		d.set.depthwise(&a)
	}
}

// depthwiseArgs asks for tiles × tile pixels. The rows start at the first column that is not padding.
type depthwiseArgs struct {
	dst, weights                []float32
	rows                        [3][]float32
	srcBytes, stride            int
	tile, tiles, vectors        int
	padLeft, padRight, activate int
}

func depthwiseGo(a *depthwiseArgs) {
	pixels, step := a.tile*a.tiles, a.srcBytes/4
	for p := range pixels {
		from, to := flag(p == 0)*a.padLeft, 3-flag(p == pixels-1)*a.padRight
		for v := range a.vectors {
			panel := a.weights[v*11*goLanes:]
			s0, s1, s2, s3 := panel[0], panel[1], panel[2], panel[3]
			for ky := range a.rows {
				for kx := from; kx < to; kx++ {
					w := (*[goLanes]float32)(panel[(1+3*ky+kx)*goLanes:])
					x := (*[goLanes]float32)(a.rows[ky][(a.stride*p+kx-a.padLeft)*step+v*goLanes:])
					s0, s1, s2, s3 = s0+w[0]*x[0], s1+w[1]*x[1], s2+w[2]*x[2], s3+w[3]*x[3]
				}
			}
			storeActivated(a.dst[p*step+v*goLanes:], []float32{s0, s1, s2, s3}, panel[10*goLanes:], a.activate)
		}
	}
}

// MaxPool writes a row of pixels, each the largest of 2×2 in upper and in lower, which has upper's stride. Channels
// from in to out are zero.
func (s Set) MaxPool(dst, upper Pixels, lower []float32, in, out, pixels int) {
	in, out = s.Round(in), s.Round(out)
	dst.check(pixels, out)
	upper.check(2*pixels, in)
	Pixels{lower, upper.Stride}.check(2*pixels, in)
	s.pool(&poolArgs{
		dst: dst.Values, upper: upper.Values, lower: lower, dstBytes: 4 * dst.Stride, srcBytes: 4 * upper.Stride,
		pixels: pixels, vectors: in / s.Lanes(), zeros: (out - in) / s.Lanes(),
	})
}

type poolArgs struct {
	dst, upper, lower      []float32
	dstBytes, srcBytes     int
	pixels, vectors, zeros int
}

func poolGo(a *poolArgs) {
	step := a.srcBytes / 4
	for p := range a.pixels {
		out := a.dst[p*a.dstBytes/4:][:(a.vectors+a.zeros)*goLanes]
		clear(out)
		for c := range a.vectors * goLanes {
			at := 2*p*step + c
			out[c] = max(a.upper[at], a.upper[at+step], a.lower[at], a.lower[at+step])
		}
	}
}
