package picture

import (
	"math"

	"edged/internal/kernel"
)

// Sampler reads regions of pictures. It is the scratch of one goroutine; the zero value works.
type Sampler struct {
	luma, chroma scaler
	upright      Floats       // the region before it is rotated
	cubic        *cubicPhases // made on first use
}

// Maps beyond these bounds describe no real view, and would take long to follow.
const (
	maxStep   = 1 << 12
	maxOrigin = 1 << 24
)

// Warp fills dst, whose size the caller has set, with src as seen through toSource, which maps
// points of dst to points of src. It low-passes when shrinking, enlarges with a Catmull-Rom
// cubic, and repeats src's edges. A map with NaN or absurd numbers gives mid grey.
func (s *Sampler) Warp(dst *Floats, src *Picture, toSource Affine, r Range) {
	dst.Resize(dst.W, dst.H)
	m := toSource
	switch {
	case len(dst.Pix) == 0:
		return
	case src.Bounds().Empty() || !m.isUsable():
		for i := range dst.Pix {
			dst.Pix[i] = 128*r.Scale + r.Offset
		}
		return
	case m.B == 0 && m.D == 0:
		s.scale(dst, src, axis{dst.W, float64(m.C), float64(m.A)}, axis{dst.H, float64(m.F), float64(m.E)})
	default:
		s.rotate(dst, src, m)
	}
	// Colour conversion is linear, so it can come last, where there are the fewest pixels.
	mix := colourMix(src.Encoding, r)
	kernel.MixPlanes(dst.Plane(0), dst.Plane(1), dst.Plane(2), &mix)
}

func (m Affine) isUsable() bool {
	within := func(v, bound float32) bool { return -bound <= v && v <= bound }
	return within(m.A, maxStep) && within(m.B, maxStep) && within(m.C, maxOrigin) &&
		within(m.D, maxStep) && within(m.E, maxStep) && within(m.F, maxOrigin)
}

// scale resamples src's planes, unconverted, onto an upright grid.
func (s *Sampler) scale(dst *Floats, src *Picture, x, y axis) {
	for c := range src.distinctPlanes() {
		scaler := &s.luma
		if src.Planes[c].ShiftX|src.Planes[c].ShiftY != 0 {
			scaler = &s.chroma
		}
		scaler.aim(src, c, x, y)
		out := dst.Plane(c)
		for row := range y.n {
			scaler.row(out[row*x.n:][:x.n], &src.Planes[c], row)
		}
	}
	for c := src.distinctPlanes(); c < 3; c++ {
		copy(dst.Plane(c), dst.Plane(0))
	}
}

// rotate first shrinks the region, upright, to dst's scale, so that four taps each way suffice
// for the rest. When enlarging, the region keeps the source's own grid and loses nothing.
func (s *Sampler) rotate(dst *Floats, src *Picture, m Affine) {
	x, alongX := cover(dst, m.A, m.B, m.C)
	y, alongY := cover(dst, m.D, m.E, m.F)
	s.upright.Resize(x.n, y.n)
	s.scale(&s.upright, src, x, y)
	if s.cubic == nil {
		s.cubic = newCubicPhases()
	}
	for row := range dst.H {
		line := kernel.Walk{X: alongX.at(row), Y: alongY.at(row), DX: alongX.column, DY: alongY.column}
		kernel.CubicLine(dst.Pix[row*dst.W:], dst.W*dst.H, dst.W, s.upright.Pix, x.n, y.n, line, s.cubic)
	}
}

// walk is a coordinate of the first of a pixel's four taps, in 32.32 fixed point.
type walk struct{ origin, column, row int64 }

func (w walk) at(row int) int64 { return w.origin + int64(row)*w.row }

// cover returns the axis that spans a·x + b·y + c over dst, and the walk along that axis.
func cover(dst *Floats, a32, b32, c32 float32) (axis, walk) {
	a, b, c := float64(a32), float64(b32), float64(c32)
	step := max(math.Hypot(a, b), 1)
	if step < 1.001 {
		step = 1
	}
	first := (a+b)/2 + c
	spanX, spanY := a*float64(dst.W-1), b*float64(dst.H-1)
	low, high := first+min(spanX, 0)+min(spanY, 0), first+max(spanX, 0)+max(spanY, 0)
	origin := math.Floor(low - 2*step)
	fixed := func(v float64) int64 { return int64(math.Round(v * (1 << 32))) }
	// Half a phase is added so that cutting the fraction rounds it.
	start := (first-origin)/step - 1.5 + 0.5/phases
	return axis{int((high-origin)/step+0.01) + 3, origin, step}, walk{fixed(start), fixed(a / step), fixed(b / step)}
}

const phases = kernel.CubicPhases

// cubicPhases holds the four weights for each fraction of a pixel.
type cubicPhases = [4 * phases]float32

func newCubicPhases() *cubicPhases {
	table := new(cubicPhases)
	for i := range table {
		table[i] = catmullRom(float32(i%4-1) - float32(i/4)/phases)
	}
	return table
}

// colourMix takes planes in e to RGB in r.
func colourMix(e Encoding, r Range) (mix kernel.Mix) {
	gains := [3][3]float32{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	var zero [3]float32
	luma, chroma := float32(1), float32(1)
	if e == YCbCrLimited {
		luma, chroma, zero[0] = 255.0/219, 255.0/224, 16
	}
	if e != RGB {
		zero[1], zero[2] = 128, 128
		gains = [3][3]float32{
			{luma, 0, 1.402 * chroma},
			{luma, -0.344136 * chroma, -0.714136 * chroma},
			{luma, 1.772 * chroma, 0},
		}
	}
	for c, row := range gains {
		mix[4*c+3] = r.Offset
		for k, gain := range row {
			mix[4*c+k] = gain * r.Scale
			mix[4*c+3] -= gain * r.Scale * zero[k]
		}
	}
	black, white := r.Offset, 255*r.Scale+r.Offset
	mix[12], mix[13] = min(black, white), max(black, white)
	return mix
}

// Remap sets pixel i of dst, whose size the caller has set, to src at the point at[i].
// It is bilinear and repeats src's edges.
func (s *Sampler) Remap(dst, src *Floats, at []Point) {
	dst.Resize(dst.W, dst.H)
	n, area := dst.W*dst.H, src.W*src.H
	for i, p := range at[:n] {
		left, right, fx := neighbours(p.X, src.W)
		top, bottom, fy := neighbours(p.Y, src.H)
		top, bottom = top*src.W, bottom*src.W
		for c := range 3 {
			plane := src.Pix[c*area:]
			upper := plane[top+left] + fx*(plane[top+right]-plane[top+left])
			lower := plane[bottom+left] + fx*(plane[bottom+right]-plane[bottom+left])
			dst.Pix[c*n+i] = upper + fy*(lower-upper)
		}
	}
}

// neighbours returns the samples on either side of v, of n, and the share of the second.
func neighbours(v float32, n int) (first, second int, share float32) {
	v -= 0.5
	switch {
	case v >= float32(n-1):
		return n - 1, n - 1, 0
	case v > 0:
		first = int(v)
		return first, first + 1, v - float32(first)
	}
	return 0, 0, 0 // also for NaN
}
