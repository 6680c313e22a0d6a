package kernel

// The pixel kernels are narrow: AVX-512 machines run their AVX2 code.

// pixelLanes is the number of float32 values in a pixel kernel's vector.
func (s Set) pixelLanes() int { return min(s.Lanes(), AVX2.Lanes()) }

// forBlocks returns s if n elements fill a block of the given number of vectors' lanes, and otherwise Go.
func (s Set) forBlocks(n, vectors int) Set {
	if n < vectors*s.pixelLanes() {
		return Go
	}
	return s
}

// BlendRows sets dst to a weighted sum of rows of bytes, one row for each weight.
func BlendRows(dst []float32, src []uint8, stride int, weights []float32) {
	active.blend(dst, src, stride, weights)
}

func (s Set) blend(dst []float32, src []uint8, stride int, weights []float32) {
	_, _ = weights[0], src[(len(weights)-1)*stride+len(dst)-1]
	s.forBlocks(len(dst), 4).blendRows(&blendRowsArgs{dst, weights, src, len(dst), len(weights), stride})
}

type blendRowsArgs struct {
	dst, weights    []float32
	src             []uint8
	n, rows, stride int
}

func blendRowsGo(a *blendRowsArgs) {
	dst := a.dst[:a.n]
	clear(dst)
	for row, w := range a.weights[:a.rows] {
		for i, v := range a.src[row*a.stride:][:len(dst)] {
			dst[i] += w * float32(v)
		}
	}
}

// BlendFour sets dst to a weighted sum of the four rows, each as long as dst, that make up src.
func BlendFour(dst, src []float32, weights *[4]float32) { active.blendFloats(dst, src, weights) }

func (s Set) blendFloats(dst, src []float32, weights *[4]float32) {
	n := len(dst)
	s.forBlocks(n, 4).blendFour(&blendFourArgs{dst, src[:4*n], weights[:], n, 4 * n})
}

type blendFourArgs struct {
	dst, src, weights []float32
	n, rowBytes       int
}

func blendFourGo(a *blendFourArgs) {
	w, n := (*[4]float32)(a.weights), a.rowBytes/4
	for i := range a.n {
		a.dst[i] = w[0]*a.src[i] + w[1]*a.src[n+i] + w[2]*a.src[2*n+i] + w[3]*a.src[3*n+i]
	}
}

// FilterRow sets dst[i] to the product of src from starts[i] on with the i-th group of taps weights. taps is a multiple
// of four, and starts only rises or only falls.
func FilterRow(dst, src []float32, starts []int32, weights []float32, taps int) {
	active.filter(dst, src, starts, weights, taps)
}

func (s Set) filter(dst, src []float32, starts []int32, weights []float32, taps int) {
	n := len(dst)
	_, _, _ = src[starts[0]:][taps-1], src[starts[n-1]:][taps-1], weights[n*taps-1]
	s.forBlocks(n, 1).filterRow(&filterRowArgs{dst, src, weights, starts, n, 4 * taps})
}

type filterRowArgs struct {
	dst, src, weights []float32
	starts            []int32
	n, tapBytes       int
}

func filterRowGo(a *filterRowArgs) {
	taps := a.tapBytes / 4
	for i, start := range a.starts[:a.n] {
		var sum float32
		for k := 0; k < taps; k += 4 {
			sum += dot4(a.src[int(start)+k:], a.weights[i*taps+k:])
		}
		a.dst[i] = sum
	}
}

func dot4(a, b []float32) float32 {
	_, _ = a[3], b[3]
	return (a[0]*b[0] + a[1]*b[1]) + (a[2]*b[2] + a[3]*b[3])
}

// CubicPhases is the number of positions between two samples that [CubicLine] tells apart.
const CubicPhases = 256

// Walk is a straight line of evenly spaced points, in 32.32 fixed point.
type Walk struct{ X, Y, DX, DY int64 }

// CubicLine sets n values in each third of dst's picture, which are dstPlane apart, from the three w×h planes of src.
// Each is the weighted sum of the 4×4 samples that start at the next point of the walk. table holds four weights for
// each phase.
func CubicLine(dst []float32, dstPlane, n int, src []float32, w, h int, walk Walk, table *[4 * CubicPhases]float32) {
	active.cubic(dst, dstPlane, n, src, w, h, walk, table)
}

func (s Set) cubic(dst []float32, dstPlane, n int, src []float32, w, h int, walk Walk, table *[4 * CubicPhases]float32) {
	_, _ = dst[2*dstPlane+n-1], src[3*w*h-1]
	for _, i := range [2]int64{0, int64(n - 1)} {
		if x, y := (walk.X+i*walk.DX)>>32, (walk.Y+i*walk.DY)>>32; x < 0 || y < 0 || int(x)+4 > w || int(y)+4 > h {
			panic("kernel: the walk leaves the picture")
		}
	}
	a := cubicLineArgs{
		dst: dst, src: src, table: table[:], x: walk.X, y: walk.Y, dx: walk.DX, dy: walk.DY, dx4: 4 * walk.DX, dy4: 4 * walk.DY,
		rowBytes: 4 * w, planeBytes: 4 * w * h, nextRowBytes: 4*w - 8*w*h, dstPlaneBytes: 4 * dstPlane,
		blocks: n / s.pixelLanes(),
	}
	done := a.blocks * s.pixelLanes()
	if done > 0 {
		s.cubicLine(&a)
	}
	a.pixels(done, n)
}

// cubicLineArgs asks for whole vectors of pixels. nextRowBytes leads from a row of the third plane to the next row of
// the first.
type cubicLineArgs struct {
	dst, src, table                                           []float32
	x, y, dx, dy, dx4, dy4                                    int64
	rowBytes, planeBytes, nextRowBytes, dstPlaneBytes, blocks int
}

func cubicLineGo(a *cubicLineArgs) { a.pixels(0, a.blocks*goLanes) }

func (a *cubicLineArgs) pixels(first, end int) {
	stride := a.rowBytes / 4
	for i := first; i < end; i++ {
		x, y := a.x+int64(i)*a.dx, a.y+int64(i)*a.dy
		across, down := a.table[4*int(uint8(x>>24)):][:4], a.table[4*int(uint8(y>>24)):][:4]
		for c := range 3 {
			from := a.src[c*a.planeBytes/4+int(y>>32)*stride+int(x>>32):]
			a.dst[c*a.dstPlaneBytes/4+i] = down[0]*dot4(from, across) + down[1]*dot4(from[stride:], across) +
				down[2]*dot4(from[2*stride:], across) + down[3]*dot4(from[3*stride:], across)
		}
	}
}

// Mix is three rows of three gains and an offset, followed by the lowest and the highest result.
type Mix [14]float32

// MixPlanes replaces three planes of one length with mixtures of them.
func MixPlanes(a, b, c []float32, mix *Mix) { active.mix(a, b, c, mix) }

func (s Set) mix(a, b, c []float32, mix *Mix) {
	args := mixPlanesArgs{a, b[:len(a)], c[:len(a)], mix[:], len(a) / s.pixelLanes()}
	s.mixPlanes(&args)
	args.pixels(args.vectors*s.pixelLanes(), len(a))
}

type mixPlanesArgs struct {
	a, b, c, mix []float32
	vectors      int
}

func mixPlanesGo(a *mixPlanesArgs) { a.pixels(0, a.vectors*goLanes) }

func (a *mixPlanesArgs) pixels(first, end int) {
	m := (*Mix)(a.mix)
	for i := first; i < end; i++ {
		x, y, z := a.a[i], a.b[i], a.c[i]
		a.a[i] = between(m[0]*x+m[1]*y+m[2]*z+m[3], m[12], m[13])
		a.b[i] = between(m[4]*x+m[5]*y+m[6]*z+m[7], m[12], m[13])
		a.c[i] = between(m[8]*x+m[9]*y+m[10]*z+m[11], m[12], m[13])
	}
}

// between clamps v, and takes NaN to low.
func between(v, low, high float32) float32 {
	if v > high {
		return high
	}
	if v > low {
		return v
	}
	return low
}
