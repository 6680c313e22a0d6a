package picture

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func painted(w, h int, e Encoding, shift uint8, paint func(c int, x, y float64) float64) *Picture {
	p := New(w, h, e, shift, shift)
	for c, plane := range p.Planes {
		columns, rows := plane.Size(w, h)
		per := float64(int(1) << plane.ShiftX)
		for y := range rows {
			for x := range columns {
				centre := (float64(x) + 0.5) * per
				if e == YCbCrLimited {
					centre = float64(x)*per + 0.5
				}
				plane.Pix[y*plane.Stride+x] = uint8(math.Round(paint(c, centre, (float64(y)+0.5)*per)))
			}
		}
	}
	return p
}

func noise(w, h int, e Encoding, shift uint8) *Picture {
	random := rand.New(rand.NewPCG(1, 2))
	return painted(w, h, e, shift, func(int, float64, float64) float64 { return float64(random.IntN(256)) })
}

// view maps the centre of a side×side result to (x, y).
func view(side int, scale, angle, x, y float64) Affine {
	sin, cos := math.Sincos(angle)
	a, b, half := float32(scale*cos), float32(scale*sin), float32(side)/2
	return Affine{A: 1, C: -half, E: 1, F: -half}.Then(Affine{a, -b, float32(x), b, a, float32(y)})
}

func warped(p *Picture, w, h int, m Affine) *Floats {
	dst := &Floats{W: w, H: h}
	new(Sampler).Warp(dst, p, m, Range{Scale: 1})
	return dst
}

// Ramps survive every filter unchanged, so any error here is one of geometry or of colour.
func TestWarpPutsEverySampleWhereItBelongs(t *testing.T) {
	ramp := func(c int, x, y float64) float64 {
		return [3]float64{128 + 2*(x-32.5) - (y - 32.5), 128 + 2*(x-32.5), 128 + 2*(y-32)}[c]
	}
	random := rand.New(rand.NewPCG(3, 4))
	for _, e := range []Encoding{RGB, YCbCrFull, YCbCrLimited} {
		shift := min(uint8(e), 1)
		bias := [3]float64{}
		if e == YCbCrFull {
			bias[1] = 1 // makes the samples whole numbers
		}
		if e == RGB {
			bias[2] = 1
		}
		p := painted(64, 64, e, shift, func(c int, x, y float64) float64 { return ramp(c, x, y) + bias[c] })
		mix := colourMix(e, Range{Scale: 1})
		for trial := range 60 {
			const side = 9
			scale, angle := 0.1+2*random.Float64(), float64(trial%2)*7*random.Float64()
			m := view(side, scale, angle, 31+2*random.Float64(), 31+2*random.Float64())
			got := warped(p, side, side, m)
			for i := range side * side {
				at := m.Apply(Point{float32(i%side) + 0.5, float32(i/side) + 0.5})
				for c := range 3 {
					want := float64(mix[4*c+3])
					for k := range 3 {
						want += float64(mix[4*c+k]) * (ramp(k, float64(at.X), float64(at.Y)) + bias[k])
					}
					if miss := math.Abs(float64(got.Plane(c)[i]) - want); miss > 0.2 {
						t.Fatalf("encoding %d, scale %.2f, angle %.2f: pixel %d of channel %d is off by %.2f", e, scale, angle, i, c, miss)
					}
				}
			}
		}
	}
}

func TestWarpKnowsTheColourBars(t *testing.T) {
	for _, bar := range []struct {
		e           Encoding
		stored, rgb [3]float64
	}{
		{YCbCrLimited, [3]float64{81, 90, 240}, [3]float64{255, 0, 0}},
		{YCbCrLimited, [3]float64{41, 240, 110}, [3]float64{0, 0, 255}},
		{YCbCrLimited, [3]float64{235, 128, 128}, [3]float64{255, 255, 255}},
		{YCbCrFull, [3]float64{150, 44, 21}, [3]float64{0, 255, 0}},
	} {
		p := painted(3, 3, bar.e, 1, func(c int, _, _ float64) float64 { return bar.stored[c] })
		got := warped(p, 1, 1, Affine{A: 1, E: 1})
		for c, want := range bar.rgb {
			if math.Abs(float64(got.Pix[c])-want) > 1.5 {
				t.Errorf("%v became %v, want %v", bar.stored, got.Pix, bar.rgb)
			}
		}
	}
}

func TestShrinkingDoesNotAlias(t *testing.T) {
	stripes := painted(900, 900, RGB, 0, func(_ int, x, _ float64) float64 { return 128 + 100*math.Sin(2.6*x) })
	for _, scale := range []float64{2.5, 3, 7.3, 16} {
		for _, angle := range []float64{0, 0.4} {
			for _, v := range warped(stripes, 24, 24, view(24, scale, angle, 450, 450)).Pix {
				if v < 125 || v > 131 {
					t.Fatalf("scale %v, angle %v: fine stripes left %v, want about 128", scale, angle, v)
				}
			}
		}
	}
}

func TestEnlargingIsCubic(t *testing.T) {
	wave := func(_ int, x, y float64) float64 { return 128 + 100*math.Sin(0.7*x+0.3*y) }
	p := painted(40, 40, RGB, 0, wave)
	for _, angle := range []float64{0, 0.3} {
		m := view(64, 0.125, angle, 20, 20)
		for i, v := range warped(p, 64, 64, m).Plane(0) {
			at := m.Apply(Point{float32(i%64) + 0.5, float32(i/64) + 0.5})
			if miss := math.Abs(float64(v) - wave(0, float64(at.X), float64(at.Y))); miss > 1.5 { // bilinear misses by 7
				t.Fatalf("angle %v: off by %.1f", angle, miss)
			}
		}
	}
}

func TestWarpStaysInRangeForAnyMap(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	odd := []float32{0, 1, -1, 1e-9, 300, -1e6, 1e30, float32(math.NaN()), float32(math.Inf(1))}
	number := func() float32 {
		if random.IntN(5) == 0 {
			return odd[random.IntN(len(odd))]
		}
		return float32(random.NormFloat64() * 3)
	}
	var s Sampler
	for range 3000 {
		p := noise(1+random.IntN(40), 1+random.IntN(40), Encoding(random.IntN(3)), uint8(random.IntN(2)))
		m := Affine{number(), number(), 9 * number(), number(), number(), 9 * number()}
		if random.IntN(3) == 0 {
			m.B, m.D = 0, 0
		}
		dst := &Floats{W: random.IntN(30), H: random.IntN(30)}
		s.Warp(dst, p, m, Range{Scale: 1.0 / 128, Offset: -1})
		for _, v := range dst.Pix {
			if !(v >= -1 && v <= 1) {
				t.Fatalf("%v gave %v", m, v)
			}
		}
	}
}

func TestWarpAllocatesNothingOnceWarm(t *testing.T) {
	p, dst := noise(320, 240, YCbCrLimited, 1), &Floats{W: 48, H: 48}
	var s Sampler
	if n := testing.AllocsPerRun(3, func() {
		s.Warp(dst, p, view(48, 2, 0.2, 100, 100), Range{Scale: 1})
		s.Warp(dst, p, view(48, 0.5, 0, 100, 100), Range{Scale: 1})
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkWarp192(b *testing.B) {
	p, dst := noise(1920, 1080, YCbCrLimited, 1), &Floats{W: 192, H: 192}
	for _, face := range []float64{16, 64, 128, 200, 600} {
		b.Run(fmt.Sprint("face=", face), func(b *testing.B) {
			var s Sampler
			for i := 0; b.Loop(); i++ {
				s.Warp(dst, p, view(192, 1.5*face/192, 0.15, 900+float64(i%7)*1.3, 500+float64(i%5)*1.3), Range{Scale: 1})
			}
		})
	}
}

func BenchmarkWarpFrame(b *testing.B) {
	p := noise(768, 432, YCbCrLimited, 1)
	for _, step := range []float32{0.5, 1, 2, 4, 16} {
		b.Run(fmt.Sprint("step=", step), func(b *testing.B) {
			var s Sampler
			dst := &Floats{W: int(768 / step), H: int(448 / step)}
			for b.Loop() {
				s.Warp(dst, p, Affine{A: step, E: step}, Range{Scale: 1})
			}
		})
	}
}
