package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"slices"
	"testing"
)

func (p *Picture) at(c, x, y int) uint8 {
	plane := p.Planes[c]
	return plane.Pix[y>>plane.ShiftY*plane.Stride+x>>plane.ShiftX]
}

// farthest returns the largest difference between two pictures, as RGB.
func farthest(a, b *Picture) uint8 {
	x, y := a.RGBA().Pix, b.RGBA().Pix
	return Difference(x, x, y)
}

func smooth(w, h int, e Encoding, shift uint8) *Picture {
	return painted(w, h, e, shift, func(c int, x, y float64) float64 { return 128 + 30*math.Sin(x/9+y/13+float64(c)) })
}

func TestCropCopiesAndRepeatsEdges(t *testing.T) {
	for _, e := range []Encoding{RGB, YCbCrFull, YCbCrLimited} {
		p, r := noise(50, 30, e, min(uint8(e), 1)), image.Rect(-6, 4, 71, 41)
		crop := p.Crop(r)
		for i := range 3 * crop.W * crop.H {
			c, x, y := i%3, i/3%crop.W, i/3/crop.W
			if got, want := crop.at(c, x, y), p.at(c, min(max(x-6, 0), 49), min(y+4, 29)); got != want {
				t.Fatalf("encoding %d, plane %d at %d,%d: %d, want %d", e, c, x, y, got, want)
			}
		}
	}
}

func TestCropAtAnOddCornerKeepsColourInPlace(t *testing.T) {
	for _, e := range []Encoding{YCbCrFull, YCbCrLimited} {
		p, r := smooth(60, 60, e, 1), image.Rect(9, 11, 50, 48)
		inner := image.Rect(3, 3, 36, 32)
		if d := farthest(FromImage(p.Crop(r).RGBA()).Crop(inner), FromImage(p.RGBA()).Crop(inner.Add(r.Min))); d > 3 {
			t.Errorf("encoding %d: off by %d", e, d)
		}
	}
}

func TestTurnMovesEveryPixel(t *testing.T) {
	var dst Picture
	for _, size := range []image.Point{{1, 1}, {1, 20}, {20, 1}, {8, 8}, {37, 19}, {16, 41}} {
		p := noise(size.X, size.Y, RGB, 0)
		for way := range 8 {
			p.Turn(&dst, way/2, way%2 == 1)
			for i := range p.W * p.H {
				x, y, w, h := i%p.W, i/p.W, p.W, p.H
				for range way / 2 {
					x, y, w, h = h-1-y, x, h, w
				}
				if way%2 == 1 {
					x = w - 1 - x
				}
				if dst.W != w || dst.H != h || dst.at(2, x, y) != p.Planes[2].Pix[i] {
					t.Fatalf("%v, way %d: pixel %d is not at %d,%d", size, way, i, x, y)
				}
			}
		}
	}
}

func TestPackedFramesBecomePlanar(t *testing.T) {
	const w, h, stride = 1100, 4, 2210
	frame := noise(stride, h, RGB, 0).Planes[0].Pix
	var yuyv, nv12 Picture
	yuyv.SetYUYV(frame, w, h, stride, YCbCrLimited)
	nv12.SetNV12(frame, w, h, stride/2, YCbCrLimited)
	for i := range w * h {
		x, y := i%w, i/w
		pair, chroma := frame[y*stride+x/2*4:], frame[(h+y/2)*(stride/2)+x&^1:]
		got := []uint8{yuyv.at(0, x, y), yuyv.at(1, x, y), yuyv.at(2, x, y), nv12.at(0, x, y), nv12.at(1, x, y), nv12.at(2, x, y)}
		if want := []uint8{pair[x%2*2], pair[1], pair[3], frame[y*(stride/2)+x], chroma[0], chroma[1]}; !slices.Equal(got, want) {
			t.Fatalf("at %d,%d: %v, want %v", x, y, got, want)
		}
	}
}

func TestJPEGAndYCbCrKeepTheColours(t *testing.T) {
	for _, p := range []*Picture{smooth(45, 31, RGB, 0), smooth(45, 31, YCbCrFull, 1), smooth(45, 31, YCbCrLimited, 1), NewGrey(45, 31)} {
		file, err := p.JPEG(98)
		if err != nil {
			t.Fatal(err)
		}
		img, err := jpeg.Decode(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		if a, b := farthest(p, FromImage(img)), farthest(p, p.YCbCr420()); a > 8 || b > 6 {
			t.Errorf("encoding %d: JPEG is off by %d, 4:2:0 by %d", p.Encoding, a, b)
		}
	}
}

func TestTransparencyLiesOverGrey(t *testing.T) {
	img := image.NewNRGBA(image.Rect(5, 5, 8, 6))
	copy(img.Pix, []uint8{255, 0, 0, 255, 255, 0, 0, 128, 255, 0, 0, 0})
	p := FromImage(img)
	if got, want := slices.Concat(p.Planes[0].Pix, p.Planes[1].Pix), []uint8{255, 191, 127, 0, 63, 127}; !slices.Equal(got, want) {
		t.Errorf("red and green are %v, want %v", got, want)
	}
}

func TestShrinkAndDifferenceFindAChange(t *testing.T) {
	for _, factor := range []int{2, 4, 8, 16} {
		var s Sampler
		var before, after Plane
		p := New(333, 50, YCbCrLimited, 1, 1)
		s.Shrink(&before, p, factor)
		for y := range factor / 2 {
			copy(p.Planes[0].Pix[(factor+y)*333+19*factor:], bytes.Repeat([]uint8{201}, factor))
		}
		s.Shrink(&after, p, factor)
		largest := Difference(before.Pix, before.Pix, after.Pix)
		if at := slices.Index(before.Pix, largest); largest != 101 || at != 333/factor+19 || len(after.Pix) != 333/factor*(50/factor) {
			t.Errorf("factor %d: %d at %d of %d", factor, largest, at, len(after.Pix))
		}
	}
}

func TestRemapAndMirror(t *testing.T) {
	src, dst := &Floats{W: 2, H: 2, Pix: []float32{0, 10, 20, 30, 1, 1, 1, 1, 4, 3, 2, 1}}, &Floats{W: 4, H: 1}
	new(Sampler).Remap(dst, src, []Point{{1, 1}, {-5, 0.75}, {9, 9}, {float32(math.NaN()), 0}})
	dst.Mirror(dst)
	if want := []float32{0, 30, 5, 15, 1, 1, 1, 1, 4, 1, 3.5, 2.5}; !slices.Equal(dst.Pix, want) {
		t.Errorf("got %v, want %v", dst.Pix, want)
	}
}

func TestAffineInverseUndoes(t *testing.T) {
	m := Affine{2, 1, 5, -1, 1.5, 7}
	if p := m.Then(m.Inverse()).Apply(Point{3, 4}); math.Hypot(float64(p.X-3), float64(p.Y-4)) > 1e-5 || m.Scale() != 2 {
		t.Errorf("3,4 came back as %v; the scale is %v", p, m.Scale())
	}
}

func TestALabelStaysInView(t *testing.T) {
	c := NewCanvas(100, 60, color.Black)
	c.Box(image.Rect(90, -10, 130, 30), "Zoë", color.RGBA{R: 255, A: 255})
	p := c.Picture()
	if p.at(0, 89, 25) != 255 || p.at(0, 95, 25) != 0 || slices.Max(p.Planes[1].Pix) < 200 {
		t.Error("the outline or the white letters are missing")
	}
}

func BenchmarkMotionGate(b *testing.B) {
	var s Sampler
	var before, after Plane
	p, change := noise(768, 432, YCbCrLimited, 1), make([]uint8, 192*108)
	s.Shrink(&before, p, 4)
	for b.Loop() {
		s.Shrink(&after, p, 4)
		Difference(change, before.Pix, after.Pix)
	}
}

func BenchmarkFullHD(b *testing.B) {
	var dst Picture
	p, packed := noise(1920, 1080, YCbCrLimited, 1), make([]uint8, 2*1920*1080)
	for name, run := range map[string]func(){
		"QuarterTurn": func() { p.Turn(&dst, 1, false) },
		"HalfTurn":    func() { p.Turn(&dst, 2, false) },
		"YUYV":        func() { dst.SetYUYV(packed, 1920, 1080, 2*1920, YCbCrLimited) },
		"Fit640":      func() { p.Fit(640) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}
