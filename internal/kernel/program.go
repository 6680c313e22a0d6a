package kernel

import (
	"cmp"
	"math"
	"slices"
)

// appendFilter appends channel c's filter without its bias and divided by its centre, which saves a multiplication in
// nine, and changes mix to make up for both.
func appendFilter(dst []float32, filters, mix Weights, c int) []float32 {
	var taps [filterLen]float32
	least := float32(0x1p-60)
	for tap := range 9 {
		w := filters.Values[tap*filters.Out+c]
		taps[tap%3*4+tap/3], least = w, max(least, w*0x1p-30, -w*0x1p-30)
	}
	centre := taps[5]
	if max(centre, -centre) < least {
		centre = least // far below the rounding of the other taps
	}
	for i := range taps {
		taps[i] /= centre
	}
	taps[5] = 1
	row := mix.Values[c*mix.Out:][:mix.Out]
	for i, w := range row {
		if filters.Bias != nil {
			mix.Bias[i] += w * filters.Bias[c]
		}
		row[i] *= centre
	}
	return append(dst, taps[:]...)
}

// groupSize is how many of the channels that are left the dense kernel takes next.
func groupSize(left int) int {
	if left == 4 {
		return 2
	}
	return min(left, 3)
}

// groupChannels packs a [part]'s weights.
func groupChannels(mix Weights) (weights []float32) {
	var n int
	for c := 0; c < mix.Out; c += n {
		n = groupSize(mix.Out - c)
		var four [4]float32
		copy(four[:n], mix.Bias[c:])
		weights = append(weights, four[:]...)
		for i := range mix.In {
			copy(four[:n], mix.Values[i*mix.Out+c:])
			weights = append(weights, four[:]...)
		}
	}
	return weights
}

// compile writes a [part]'s program.
func compile(mix Weights) []uint32 {
	outputs := make([][]uint32, mix.Out)
	for c := range outputs {
		code := append(make([]uint32, 0, 3+mix.In), 0, uint32(c), math.Float32bits(mix.Bias[c]))
		for i := range mix.In {
			w := mix.Values[i*mix.Out+c]
			if w == 0 {
				continue
			}
			if code[0]++; code[0]%2 == 1 {
				code = append(code, uint32(i))
			} else {
				code[len(code)-2] |= uint32(i) << 16
			}
			code = append(code, math.Float32bits(w))
		}
		outputs[c] = code
	}
	// Equal counts in succession make the end of the inner loop predictable.
	slices.SortStableFunc(outputs, func(a, b []uint32) int { return cmp.Compare(a[0], b[0]) })
	for i, code := range outputs {
		code[1] |= outputs[min(i+2, len(outputs)-1)][1] << 16
	}
	return slices.Concat(outputs...)
}

// sparseArgs asks for a program to be run on tiles. Their height is a Band, or 1 for a run of packed rows, whose
// results the mask clears in part.
type sparseArgs struct {
	rows                                          [Band][]float32
	src, weights, mask                            []float32
	program                                       []uint32
	startBytes, pitchBytes, tileBytes, inputBytes int
	inputs, channels, tiles, height, vectors      int
	accumulate, rectify                           int
}

func sparseGo(a *sparseArgs) {
	for t := range a.tiles {
		tile, program := a.src[t*a.tileBytes/4:], a.program
		for range a.channels {
			terms, bias := program[3:3+(3*program[0]+1)/2], math.Float32frombits(program[2])
			start := (a.startBytes+int(uint16(program[1]))*a.pitchBytes)/4 + t*a.vectors*goLanes
			for y := range a.height {
				for x := range a.vectors {
					sums := sumTerms(terms, bias, tile[(y*a.vectors+x)*goLanes:], a.inputBytes/4)
					a.finish(a.rows[y][start+x*goLanes:], sums, x*goLanes)
				}
			}
			program = program[3+len(terms):]
		}
	}
}

func sumTerms(terms []uint32, bias float32, inputs []float32, stride int) [goLanes]float32 {
	s0, s1, s2, s3 := bias, bias, bias, bias
	for i := 1; i < len(terms); i += 3 {
		x, w := (*[goLanes]float32)(inputs[int(uint16(terms[i-1]))*stride:]), math.Float32frombits(terms[i])
		s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
		if i+1 < len(terms) {
			x, w = (*[goLanes]float32)(inputs[int(terms[i-1]>>16)*stride:]), math.Float32frombits(terms[i+1])
			s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
		}
	}
	return [goLanes]float32{s0, s1, s2, s3}
}

// finish stores the sums of the pixels from x on.
func (a *sparseArgs) finish(dst []float32, sums [goLanes]float32, x int) {
	for j, sum := range sums {
		if a.accumulate != 0 {
			sum += dst[j]
		}
		if a.rectify != 0 {
			sum -= negativePart(sum)
		}
		if a.mask != nil && a.mask[x+j] == 0 {
			sum = 0
		}
		dst[j] = sum
	}
}

// denseTilesArgs asks for grouped weights to be applied to tiles one vector wide.
type denseTilesArgs sparseArgs

func denseTilesGo(a *denseTilesArgs) {
	for t := range a.tiles {
		tile, weights := a.src[t*a.tileBytes/4:], a.weights
		var n int
		for c := 0; c < a.channels; c, weights = c+n, weights[4+4*a.inputs:] {
			n = groupSize(a.channels - c)
			for i := range n * Band {
				w, y := weights[i/Band:], i%Band
				s0, s1, s2, s3 := w[0], w[0], w[0], w[0]
				for k := range a.inputs {
					x, w := (*[goLanes]float32)(tile[(k*Band+y)*goLanes:]), w[4+4*k]
					s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
				}
				dst := a.rows[y][(a.startBytes+(c+i/Band)*a.pitchBytes)/4+t*goLanes:]
				(*sparseArgs)(a).finish(dst, [goLanes]float32{s0, s1, s2, s3}, 0)
			}
		}
	}
}
