// Package picture holds pixels and moves them: scaling, warping, turning and drawing.
//
// A [Picture] keeps the planes that a camera or decoder delivered. Nothing converts a whole
// frame: a [Sampler] reads just the region that a network needs and writes it as [Floats].
//
// Pixel (i, j) covers [i, i+1) × [j, j+1), so its centre is at (i+½, j+½).
package picture

import "image"

// Encoding says what a picture's three planes mean.
type Encoding uint8

const (
	// RGB is red, green and blue. Grey is RGB with one plane three times.
	RGB Encoding = iota
	// YCbCrFull is BT.601 over 0…255 with chroma centred between luma samples, as in JPEG.
	YCbCrFull
	// YCbCrLimited is BT.601 over 16…235 with chroma on the left luma sample, as in video.
	YCbCrLimited
)

// Plane is one channel. It has a sample for every 2^ShiftX × 2^ShiftY pixels, rounded up.
type Plane struct {
	Pix            []uint8
	Stride         int
	ShiftX, ShiftY uint8
}

// Size returns how many samples the plane has each way in a picture of w×h pixels.
func (p *Plane) Size(w, h int) (columns, rows int) {
	return (w + 1<<p.ShiftX - 1) >> p.ShiftX, (h + 1<<p.ShiftY - 1) >> p.ShiftY
}

// Picture is a planar 8-bit image.
type Picture struct {
	W, H     int
	Encoding Encoding
	Planes   [3]Plane
	// Reduction is set on decoded photos: how many pixels of the file one pixel spans, each way.
	Reduction int
}

// New returns a zeroed picture whose second and third planes are subsampled by the shifts.
// Its planes have no padding between rows.
func New(w, h int, e Encoding, shiftX, shiftY uint8) *Picture {
	p := new(Picture)
	p.Reset(w, h, e, shiftX, shiftY)
	return p
}

// NewGrey returns a black picture with a single plane.
func NewGrey(w, h int) *Picture {
	plane := Plane{Pix: make([]uint8, w*h), Stride: w}
	return &Picture{W: w, H: h, Planes: [3]Plane{plane, plane, plane}}
}

// Reset gives p a new shape, as [New] does, but reuses its memory. The pixels are undefined.
func (p *Picture) Reset(w, h int, e Encoding, shiftX, shiftY uint8) {
	if p.isGrey() {
		p.Planes[1].Pix, p.Planes[2].Pix = nil, nil
	}
	p.W, p.H, p.Encoding = w, h, e
	for c := range p.Planes {
		plane := Plane{}
		if c > 0 {
			plane = Plane{ShiftX: shiftX, ShiftY: shiftY}
		}
		columns, rows := plane.Size(w, h)
		plane.Pix, plane.Stride = sized(p.Planes[c].Pix, columns*rows), columns
		p.Planes[c] = plane
	}
}

// Bounds returns the rectangle that the picture covers.
func (p *Picture) Bounds() image.Rectangle { return image.Rect(0, 0, p.W, p.H) }

// Crop returns a copy of r. Beyond the picture, its edges are repeated.
func (p *Picture) Crop(r image.Rectangle) *Picture { return p.Scaled(r, r.Dx(), r.Dy()) }

// Scaled returns a copy of r that is w×h pixels large, filtered as [Sampler.Warp] does.
func (p *Picture) Scaled(r image.Rectangle, w, h int) *Picture {
	return new(Resizer).Resize(p, r, w, h)
}

// Fit returns a copy whose longer side is at most side pixels.
func (p *Picture) Fit(side int) *Picture {
	longer := max(p.W, p.H, side, 1)
	return p.Scaled(p.Bounds(), max(1, (p.W*side+longer/2)/longer), max(1, (p.H*side+longer/2)/longer))
}

func (p *Picture) isGrey() bool {
	a, b := p.Planes[0].Pix, p.Planes[1].Pix
	return len(a) > 0 && len(b) > 0 && &a[0] == &b[0]
}

func (p *Picture) distinctPlanes() int {
	if p.isGrey() {
		return 1
	}
	return 3
}

// sitingX is where plane c's first sample begins, in pixels.
func (p *Picture) sitingX(c int) float64 {
	if p.Encoding != YCbCrLimited {
		return 0
	}
	return (1 - float64(int(1)<<p.Planes[c].ShiftX)) / 2
}

// sized returns n elements, in s's memory if it is large enough.
func sized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

// grown is sized for scratch whose length wanders: the headroom lets it settle.
func grown[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}
