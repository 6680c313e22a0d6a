package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"

	"edged/internal/kernel"
)

// subsampling pairs one of the standard library's chroma layouts with our shifts.
type subsampling struct {
	ratio          image.YCbCrSubsampleRatio
	shiftX, shiftY uint8
}

func subsamplings() [6]subsampling {
	return [...]subsampling{
		{image.YCbCrSubsampleRatio444, 0, 0}, {image.YCbCrSubsampleRatio422, 1, 0},
		{image.YCbCrSubsampleRatio420, 1, 1}, {image.YCbCrSubsampleRatio440, 0, 1},
		{image.YCbCrSubsampleRatio411, 2, 0}, {image.YCbCrSubsampleRatio410, 2, 1},
	}
}

// FromImage returns img as a picture. YCbCr and Gray images share their memory with it.
// Transparent parts are laid over mid grey.
func FromImage(img image.Image) *Picture {
	b := img.Bounds()
	switch img := img.(type) {
	case *image.Gray:
		plane := Plane{Pix: img.Pix, Stride: img.Stride}
		return &Picture{W: b.Dx(), H: b.Dy(), Planes: [3]Plane{plane, plane, plane}}
	case *image.YCbCr:
		for _, s := range subsamplings() {
			if s.ratio == img.SubsampleRatio && b.Min.X&(1<<s.shiftX-1) == 0 && b.Min.Y&(1<<s.shiftY-1) == 0 {
				return &Picture{W: b.Dx(), H: b.Dy(), Encoding: YCbCrFull, Planes: [3]Plane{
					{Pix: img.Y, Stride: img.YStride},
					{img.Cb, img.CStride, s.shiftX, s.shiftY},
					{img.Cr, img.CStride, s.shiftX, s.shiftY},
				}}
			}
		}
	}
	p := New(b.Dx(), b.Dy(), RGB, 0, 0)
	row := image.NewRGBA(image.Rect(0, 0, p.W, 1))
	for y := range p.H {
		draw.Draw(row, row.Rect, img, b.Min.Add(image.Pt(0, y)), draw.Src)
		red, green, blue := p.Planes[0].Pix[y*p.W:], p.Planes[1].Pix[y*p.W:], p.Planes[2].Pix[y*p.W:]
		for x := range p.W {
			px := row.Pix[4*x:][:4]
			grey := (255 - px[3]) / 2
			red[x], green[x], blue[x] = px[0]+grey, px[1]+grey, px[2]+grey
		}
	}
	return p
}

// Image returns p for the standard library. The result may share p's memory.
func (p *Picture) Image() image.Image {
	y, cb, cr := p.Planes[0], p.Planes[1], p.Planes[2]
	if p.isGrey() {
		return &image.Gray{Pix: y.Pix, Stride: y.Stride, Rect: p.Bounds()}
	}
	if p.Encoding == YCbCrFull && cb.Stride == cr.Stride {
		for _, s := range subsamplings() {
			if s.shiftX == cb.ShiftX && s.shiftY == cb.ShiftY {
				return &image.YCbCr{
					Y: y.Pix, Cb: cb.Pix, Cr: cr.Pix, YStride: y.Stride, CStride: cb.Stride,
					SubsampleRatio: s.ratio, Rect: p.Bounds(),
				}
			}
		}
	}
	return p.RGBA()
}

// RGBA returns a copy of p that can be drawn on.
func (p *Picture) RGBA() *image.RGBA {
	const bandRows = 16 // keeps the floats in cache
	img := image.NewRGBA(p.Bounds())
	var (
		sampler Sampler
		band    Floats
		rgb     []uint8
	)
	for top := 0; top < p.H; top += bandRows {
		band.Resize(p.W, min(bandRows, p.H-top))
		sampler.Warp(&band, p, Affine{A: 1, E: 1, F: float32(top)}, Range{Scale: 1})
		rgb = sized(rgb, len(band.Pix))
		kernel.ToBytes(rgb, band.Pix, 1, 0)
		n, out := band.W*band.H, img.Pix[top*img.Stride:]
		for i := range n {
			*(*[4]uint8)(out[4*i:]) = [4]uint8{rgb[i], rgb[n+i], rgb[2*n+i], 255}
		}
	}
	return img
}

// JPEG encodes p at a quality from 1 to 100. It fails only for a side over 65,535 pixels.
func (p *Picture) JPEG(quality int) ([]byte, error) {
	var out bytes.Buffer
	err := jpeg.Encode(&out, p.Image(), &jpeg.Options{Quality: quality})
	return out.Bytes(), err
}

// YCbCr420 returns a copy of p as full-range 4:2:0, the layout of JPEG and of the Pi camera.
func (p *Picture) YCbCr420() *Picture {
	img, full := p.RGBA(), New(p.W, p.H, YCbCrFull, 0, 0)
	y, cb, cr := full.Planes[0].Pix, full.Planes[1].Pix, full.Planes[2].Pix
	for i := range y {
		y[i], cb[i], cr[i] = color.RGBToYCbCr(img.Pix[4*i], img.Pix[4*i+1], img.Pix[4*i+2])
	}
	w, h := (p.W+1)/2, (p.H+1)/2
	half := full.Scaled(image.Rect(0, 0, 2*w, 2*h), w, h)
	for c := 1; c < 3; c++ {
		full.Planes[c] = Plane{half.Planes[c].Pix, w, 1, 1}
	}
	return full
}

// SetYUYV makes p a 4:2:2 copy of a packed Y Cb Y Cr frame, reusing p's memory. w is even.
func (p *Picture) SetYUYV(packed []uint8, w, h, stride int, e Encoding) {
	p.Reset(w, h, e, 1, 0)
	var chroma [1024]uint8
	for y := range h {
		for x := 0; x < w; x += len(chroma) {
			n, at := min(len(chroma), w-x), y*w+x
			kernel.SplitPairs(p.Planes[0].Pix[at:][:n], chroma[:n], packed[y*stride+2*x:])
			kernel.SplitPairs(p.Planes[1].Pix[at/2:][:n/2], p.Planes[2].Pix[at/2:][:n/2], chroma[:n])
		}
	}
}

// SetNV12 makes p a 4:2:0 copy of a frame with h rows of luma and then rows of Cb Cr pairs,
// reusing p's memory.
func (p *Picture) SetNV12(frame []uint8, w, h, stride int, e Encoding) {
	p.Reset(w, h, e, 1, 1)
	for y := range h {
		copy(p.Planes[0].Pix[y*w:][:w], frame[y*stride:])
	}
	columns, rows := p.Planes[1].Size(w, h)
	for y := range rows {
		kernel.SplitPairs(p.Planes[1].Pix[y*columns:][:columns], p.Planes[2].Pix[y*columns:][:columns], frame[(h+y)*stride:])
	}
}
