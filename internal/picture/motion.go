package picture

import "edged/internal/kernel"

// Shrink makes dst the mean brightness of each factor×factor block of src, where factor is 2,
// 4, 8 or 16. dst becomes (W/factor)×(H/factor) without padding, reusing its memory.
// Green stands in for the brightness of an RGB picture.
func (s *Sampler) Shrink(dst *Plane, src *Picture, factor int) {
	w, h := src.W/factor, src.H/factor
	*dst = Plane{Pix: sized(dst.Pix, w*h), Stride: w}
	luma := &src.Planes[0]
	if src.Encoding == RGB {
		luma = &src.Planes[1]
	}
	for y := range h {
		kernel.BoxMeans(dst.Pix[y*w:][:w], luma.Pix[y*factor*luma.Stride:], luma.Stride, factor)
	}
}

// Difference sets dst to |a − b| and returns its largest value.
func Difference(dst, a, b []uint8) (largest uint8) { return kernel.Difference(dst, a, b) }
