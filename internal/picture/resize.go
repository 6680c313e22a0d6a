package picture

import (
	"image"

	"edged/internal/kernel"
)

// Resizer is [Picture.Scaled] for frame after frame: it keeps its filters and its result's memory.
type Resizer struct {
	dst     *Picture
	scalers [2]scaler // for the first plane, and for the others
	line    []float32
}

// Resize returns a picture that is valid until the next call.
func (z *Resizer) Resize(p *Picture, r image.Rectangle, w, h int) *Picture {
	switch {
	case p.isGrey() && (z.dst == nil || !z.dst.isGrey() || z.dst.W != w || z.dst.H != h):
		z.dst = NewGrey(w, h)
	case p.isGrey():
	case z.dst == nil:
		z.dst = New(w, h, p.Encoding, p.Planes[1].ShiftX, p.Planes[1].ShiftY)
	default:
		z.dst.Reset(w, h, p.Encoding, p.Planes[1].ShiftX, p.Planes[1].ShiftY)
	}
	if r.Empty() || p.Bounds().Empty() || z.dst.Bounds().Empty() {
		return z.dst
	}
	stepX, stepY := float64(r.Dx())/float64(w), float64(r.Dy())/float64(h)
	for c := range p.distinctPlanes() {
		s, plane := &z.scalers[min(c, 1)], &z.dst.Planes[c]
		columns, rows := plane.Size(w, h)
		s.aim(p, c,
			axis{columns, float64(r.Min.X) + p.sitingX(c)*stepX, stepX * float64(int(1)<<plane.ShiftX)},
			axis{rows, float64(r.Min.Y), stepY * float64(int(1)<<plane.ShiftY)})
		z.line = sized(z.line, columns)
		for y := range rows {
			s.row(z.line, &p.Planes[c], y)
			kernel.ToBytes(plane.Pix[y*columns:][:columns], z.line, 1, 0)
		}
	}
	return z.dst
}
