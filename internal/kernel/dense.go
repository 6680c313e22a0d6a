package kernel

import (
	"math"
	"slices"
)

// Pixels is a run of pixels in the interleaved layout: the channels of each lie together, and fill whole vectors.
type Pixels struct {
	Values []float32
	Stride int // from one pixel to the next
}

// check panics unless p holds so many pixels of so many channels.
func (p Pixels) check(pixels, channels int) { _ = p.Values[(pixels-1)*p.Stride+channels-1] }

// Weights describes a layer before it is packed.
type Weights struct {
	In, Out int
	Values  []float32 // In rows of Out
	Bias    []float32 // nil for none
	Slope   []float32 // the factor of each negative output: 0 is ReLU; nil for no activation
}

// appendPanel appends the bias, depth rows and the slopes less one, for width outputs from first, padded with zeros.
func (w Weights) appendPanel(dst []float32, stride, depth, first, width int) []float32 {
	start, used := len(dst), min(width, w.Out-first)
	dst = slices.Grow(dst, (depth+2)*width)[:start+(depth+2)*width]
	panel := dst[start:]
	clear(panel)
	if w.Bias != nil {
		copy(panel, w.Bias[first:first+used])
	}
	for i := range w.In {
		copy(panel[(1+i)*width:], w.Values[i*stride+first:][:used])
	}
	for j := 0; j < used && w.Slope != nil; j++ {
		panel[(1+depth)*width+j] = w.Slope[first+j] - 1
	}
	return dst
}

// Dense is a 1×1 convolution on interleaved pixels, with its bias, residual and activation.
type Dense struct {
	set        Set
	depth, out int
	activate   int
	panels     []float32 // each two vectors of outputs wide; the last may be one
}

// NewDense packs a layer.
func (s Set) NewDense(w Weights) *Dense {
	d := &Dense{set: s}
	d.pack(w, w.Out, 4)
	return d
}

func (d *Dense) pack(w Weights, stride, depthUnit int) {
	d.depth, d.out, d.activate = (w.In+depthUnit-1)/depthUnit*depthUnit, d.set.Round(w.Out), flag(w.Slope != nil)
	d.panels = slices.Grow(d.panels[:0], (d.depth+2)*d.out)
	for first, width := 0, 2*d.set.Lanes(); first < d.out; first += width {
		d.panels = w.appendPanel(d.panels, stride, d.depth, first, min(width, d.out-first))
	}
}

// Apply computes some pixels. The inputs are read in fours, and any beyond the last must be finite. residual is nil
// or laid out like dst, which it may be.
func (d *Dense) Apply(dst, src Pixels, residual []float32, pixels int) {
	dst.check(pixels, d.out)
	src.check(pixels, d.depth)
	if residual != nil {
		Pixels{residual, dst.Stride}.check(pixels, d.out)
	}
	a := denseArgs{src: src.Values, srcBytes: 4 * src.Stride, dstBytes: 4 * dst.Stride, pixels: pixels, quads: d.depth / 4, activate: d.activate}
	for first, lanes := 0, d.set.Lanes(); first < d.out; first += 2 * lanes {
		a.dst, a.weights, a.vectors = dst.Values[first:], d.panels[first*(d.depth+2):], 1+flag(first+lanes < d.out)
		if residual != nil {
			a.residual = residual[first:]
		}
		d.set.dense(&a)
	}
}

// denseArgs asks for one panel of a [Dense] layer.
type denseArgs struct {
	dst, src, residual, weights      []float32
	dstBytes, srcBytes               int
	pixels, quads, vectors, activate int
}

func denseGo(a *denseArgs) {
	width, depth := a.vectors*goLanes, 4*a.quads
	for p := range a.pixels {
		at := p * a.dstBytes / 4
		sums := weightedSums(a.weights, width, a.src[p*a.srcBytes/4:][:depth])
		for j := 0; j < width && a.residual != nil; j++ {
			sums[j] += a.residual[at+j]
		}
		storeActivated(a.dst[at:], sums[:width], a.weights[(1+depth)*width:], a.activate)
	}
}

// weightedSums is a panel's first row, plus each later row times an input. It always computes two vectors, since
// eight sums keep a scalar unit busy; in a panel one vector wide the second means nothing.
func weightedSums(panel []float32, width int, in []float32) [2 * goLanes]float32 {
	s0, s1, s2, s3, s4, s5, s6, s7 := panel[0], panel[1], panel[2], panel[3], panel[4], panel[5], panel[6], panel[7]
	at := width
	for _, x := range in {
		w := panel[at : at+2*goLanes : at+2*goLanes]
		s0, s1, s2, s3 = s0+w[0]*x, s1+w[1]*x, s2+w[2]*x, s3+w[3]*x
		s4, s5, s6, s7 = s4+w[4]*x, s5+w[5]*x, s6+w[6]*x, s7+w[7]*x
		at += width
	}
	return [2 * goLanes]float32{s0, s1, s2, s3, s4, s5, s6, s7}
}

func storeActivated(dst, sums, slopesLessOne []float32, activate int) {
	for j, sum := range sums {
		if activate != 0 {
			sum += negativePart(sum) * slopesLessOne[j]
		}
		dst[j] = sum
	}
}

// negativePart is min(x, 0) without a branch, which would be wrong half of the time.
func negativePart(x float32) float32 {
	bits := int32(math.Float32bits(x))
	return math.Float32frombits(uint32(bits & (bits >> 31)))
}

// MaxStemChannels is the most input channels that a [Stem] takes.
const MaxStemChannels = 4

// Stem is a 3×3 convolution of stride 2 that reads planar rows and writes interleaved pixels.
type Stem struct{ dense Dense }

// NewStem packs a layer whose inputs are ordered by channel, row and column.
func (s Set) NewStem(w Weights) *Stem {
	stem := &Stem{Dense{set: s}}
	stem.dense.pack(w, w.Out, 9)
	return stem
}

// Apply computes a row of pixels from three planar rows. padLeft is 0 or 1.
func (s *Stem) Apply(dst Pixels, rows [3][]float32, src Planar, padLeft, pixels int) {
	d := &s.dense
	dst.check(pixels, d.out)
	a := stemArgs{dstBytes: 4 * dst.Stride, pitchBytes: 4 * src.Pitch, pixels: pixels, channels: d.depth / 9, activate: d.activate}
	for i, row := range rows {
		a.rows[i] = row[Margin-padLeft:]
		_ = a.rows[i][(a.channels-1)*src.Pitch+2*pixels+3]
	}
	for first, lanes := 0, d.set.Lanes(); first < d.out; first += 2 * lanes {
		a.dst, a.weights, a.vectors = dst.Values[first:], d.panels[first*(d.depth+2):], 1+flag(first+lanes < d.out)
		d.set.stem(&a)
	}
}

// stemArgs asks for one panel of a [Stem].
type stemArgs struct {
	dst, weights                        []float32
	rows                                [3][]float32
	dstBytes, pitchBytes                int
	pixels, channels, vectors, activate int
}

func stemGo(a *stemArgs) {
	var patch [9 * MaxStemChannels]float32
	width, in := a.vectors*goLanes, patch[:9*a.channels]
	for p := range a.pixels {
		for i := range 3 * a.channels {
			copy(in[3*i:3*i+3], a.rows[i%3][i/3*a.pitchBytes/4+2*p:])
		}
		sums := weightedSums(a.weights, width, in)
		storeActivated(a.dst[p*a.dstBytes/4:], sums[:width], a.weights[(1+len(in))*width:], a.activate)
	}
}
