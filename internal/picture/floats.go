package picture

import "edged/internal/kernel"

// Range is the scale of a network's input: value = Scale × (0…255) + Offset.
type Range struct{ Scale, Offset float32 }

// Floats is a picture as the networks take it: all of R, then G, then B.
type Floats struct {
	W, H int
	Pix  []float32
}

// Resize sets the size, reusing memory. The pixels are undefined.
func (f *Floats) Resize(w, h int) {
	f.W, f.H, f.Pix = w, h, grown(f.Pix, 3*w*h)
}

// Plane returns channel c.
func (f *Floats) Plane(c int) []float32 { return f.Pix[c*f.W*f.H:][:f.W*f.H] }

// Mirror makes dst the mirror image of f, left for right. dst may be f.
func (f *Floats) Mirror(dst *Floats) {
	dst.Resize(f.W, f.H)
	for y := range 3 * f.H {
		from, to := f.Pix[y*f.W:][:f.W], dst.Pix[y*f.W:][:f.W]
		for left, right := 0, f.W-1; left <= right; left, right = left+1, right-1 {
			to[left], to[right] = from[right], from[left]
		}
	}
}

// Picture rounds f, whose values are in r, to an RGB picture.
func (f *Floats) Picture(r Range) *Picture {
	p := New(f.W, f.H, RGB, 0, 0)
	for c := range p.Planes {
		kernel.ToBytes(p.Planes[c].Pix, f.Plane(c), 1/r.Scale, -r.Offset/r.Scale)
	}
	return p
}
