package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// pixelDice makes the same inputs for every set.
type pixelDice struct{ *rand.Rand }

func (d pixelDice) bytes(n int) []uint8 {
	out, floor := make([]uint8, n), 255*d.IntN(4)/3 // all white at times, to overflow narrow sums
	for i := range out {
		out[i] = uint8(floor + d.IntN(256-floor))
	}
	return out
}

func (d pixelDice) floats(n int, size float32) []float32 {
	out := make([]float32, n)
	for i := range out {
		out[i] = size * (2*d.Float32() - 1)
	}
	return out
}

func asFloats(bytes ...[]uint8) (out []float32) {
	for _, b := range slices.Concat(bytes...) {
		out = append(out, float32(b))
	}
	return out
}

// Each case returns its whole output, with spare elements after it that must stay as they were.
func TestPixelKernelsMatchTheirTwins(t *testing.T) {
	const spare = 40
	for name, run := range map[string]func(s Set, d pixelDice, n int) []float32{
		"BlendRows": func(s Set, d pixelDice, n int) []float32 {
			dst, rows, stride := d.floats(n+spare, 1), 1+d.IntN(9), n+d.IntN(5)
			s.blend(dst[:n], d.bytes((rows-1)*stride+n), stride, d.floats(rows, 1))
			return dst
		},
		"BlendFour": func(s Set, d pixelDice, n int) []float32 {
			dst := d.floats(n+spare, 1)
			s.blendFloats(dst[:n], d.floats(4*n, 255), (*[4]float32)(d.floats(4, 1)))
			return dst
		},
		"FilterRow": func(s Set, d pixelDice, n int) []float32 {
			dst, taps, starts := d.floats(n+spare, 1), 4+4*d.IntN(5), make([]int32, n)
			for i := 1; i < n; i++ {
				starts[i] = starts[i-1] + d.Int32N(4)
			}
			s.filter(dst[:n], d.floats(int(starts[n-1])+taps, 255), starts, d.floats(n*taps, 1), taps)
			return dst
		},
		"CubicLine": func(s Set, d pixelDice, n int) []float32 {
			w, h, dst := 4+d.IntN(30), 4+d.IntN(30), d.floats(3*(n+spare), 1)
			x, y := d.Int64N(int64(w-3)<<32), d.Int64N(int64(h-3)<<32)
			walk := Walk{x, y, (d.Int64N(int64(w-3)<<32) - x) / int64(n), (d.Int64N(int64(h-3)<<32) - y) / int64(n)}
			s.cubic(dst, n+spare, n, d.floats(3*w*h, 255), w, h, walk, (*[4 * CubicPhases]float32)(d.floats(4*CubicPhases, 1)))
			return dst
		},
		"MixPlanes": func(s Set, d pixelDice, n int) []float32 {
			planes, mix := d.floats(3*(n+spare), 255), Mix(append(d.floats(12, 1), -100, 150))
			s.mix(planes[:n], planes[n+spare:], planes[2*(n+spare):], &mix)
			return planes
		},
		"ToBytes": func(s Set, d pixelDice, n int) []float32 {
			dst, src := d.bytes(n+spare), d.floats(n, 200)
			for _, odd := range []float64{math.NaN(), 1e20, -1e20} {
				src[d.IntN(n)] = float32(odd)
			}
			s.round(dst[:n], src, 2, 64)
			return asFloats(dst)
		},
		"BoxMeans": func(s Set, d pixelDice, n int) []float32 {
			dst, factor := d.bytes(n+spare), 2<<d.IntN(4)
			stride := n*factor + d.IntN(5)
			s.boxes(dst[:n], d.bytes(factor*stride), stride, factor)
			return asFloats(dst)
		},
		"Difference": func(s Set, d pixelDice, n int) []float32 {
			dst := d.bytes(n + spare)
			largest := s.differ(dst[:n], dst, d.bytes(n))
			return asFloats(dst, []uint8{largest})
		},
		"SplitPairs": func(s Set, d pixelDice, n int) []float32 {
			even, odd := d.bytes(n+spare), d.bytes(n+spare)
			s.split(even[:n], odd, d.bytes(2*n))
			return asFloats(even, odd)
		},
	} {
		for _, s := range Available()[1:] {
			for n := 1; n < 140; n++ {
				dice := func() pixelDice { return pixelDice{rand.New(rand.NewPCG(1, uint64(n)))} }
				want := run(Go, dice(), n)
				for i, got := range run(s, dice(), n) {
					if !(math.Abs(float64(got-want[i])) < 0.001) {
						t.Fatalf("%s on %v, %d wide: element %d is %v, want %v", name, s, n, i, got, want[i])
					}
				}
			}
		}
	}
}
