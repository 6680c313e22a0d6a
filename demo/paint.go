package demo

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"golang.org/x/image/vector"

	"edged/internal/picture"
)

// street paints the view from the door, out of focus.
func street() *picture.Picture {
	const horizon = 0.5 * Height
	img := image.NewRGBA(image.Rect(0, 0, Width, Height))
	random := rand.New(rand.NewPCG(1, 2))
	foliage := func(leaf color.RGBA, x, y, w, h float32) {
		for range int(w * h / 25) {
			angle, out := 2*math.Pi*random.Float64(), math.Sqrt(random.Float64())
			dx, dy, r := float32(out*math.Cos(angle)), float32(out*math.Sin(angle)), 4+5*random.Float32()
			cx, cy := x+dx*w, y+dy*h
			blob(img, flat(shade(leaf, 0.75-0.25*dy-0.1*dx+0.45*random.Float32())), cx-r, cy-r, cx+r, cy-r, cx+r, cy+r, cx-r, cy+r)
		}
	}
	box(img, fade(rgb(0x8fbbe6), rgb(0xe8eff2), 0, horizon), 0, 0, Width, Height)
	for i, wall := range []color.RGBA{rgb(0xd5d9d2), rgb(0xb4c6d2), rgb(0xe4e0d2), rgb(0xbfcdbb), rgb(0xd2d4de)} {
		x := float32(128 * i)
		box(img, flat(wall), x, 105, x+128, horizon+12)
		box(img, flat(rgb(0x7d828d)), x, 84, x+128, 107)
		box(img, flat(rgb(0x8d7d76)), x-8, 70, x+8, 90)
		for window := range 8 {
			left, top := x+9+32*float32(window%4), 117+36*float32(window/4)
			box(img, flat(rgb(0x93a3b3)), left, top, left+14, top+24)
		}
	}
	box(img, fade(rgb(0x8c8f94), rgb(0x777a80), horizon+12, horizon+50), 0, horizon+12, Width, Height)
	box(img, fade(rgb(0x86a352), rgb(0x5c8238), horizon+50, Height), 0, horizon+50, Width, Height)
	polygon(img, fade(rgb(0xc4bdb0), rgb(0xaaa294), horizon+50, Height), 285, horizon+50, 355, horizon+50, 450, Height, 190, Height)
	box(img, flat(rgb(0x54432f)), 52, 90, 66, horizon+60)
	foliage(rgb(0x5c8a3c), 50, 45, 105, 70)
	foliage(rgb(0x6d9444), 625, 95, 70, 85)
	foliage(rgb(0x47722f), 105, horizon+50, 165, 20)
	foliage(rgb(0x47722f), 535, horizon+50, 165, 20)

	const defocus = 4
	small := picture.FromImage(img).Fit(Width / defocus)
	return small.Scaled(small.Bounds(), Width, Height)
}

// paint gives the colour at each point of a shape.
type paint func(x, y int) color.RGBA

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

func shade(c color.RGBA, light float32) color.RGBA { return mix(color.RGBA{A: 255}, c, light) }

func mix(a, b color.RGBA, share float32) color.RGBA {
	between := func(a, b uint8) uint8 { return uint8(min(max(int(float32(a)+share*(float32(b)-float32(a))), 0), 255)) }
	return color.RGBA{between(a.R, b.R), between(a.G, b.G), between(a.B, b.B), between(a.A, b.A)}
}

func flat(c color.RGBA) paint { return func(int, int) color.RGBA { return c } }

func fade(upper, lower color.RGBA, top, bottom float32) paint {
	return func(_, y int) color.RGBA { return mix(upper, lower, min((float32(y)-top)/(bottom-top), 1)) }
}

// rounded shades cloth as an upright cylinder that is lit from above and the left.
func rounded(c color.RGBA, centre, radius float32) paint {
	return func(x, y int) color.RGBA {
		across := (float32(x)-centre)/radius + 0.2
		return shade(c, 1.15-0.3*across*across-0.3*float32(y)/figureHeight)
	}
}

func box(img *image.RGBA, p paint, left, top, right, bottom float32) {
	polygon(img, p, left, top, right, top, right, bottom, left, bottom)
}

// polygon fills the corners x, y, x, y…
func polygon(img *image.RGBA, p paint, corners ...float32) {
	var doubled []float32
	for i := 0; i < len(corners); i += 2 {
		doubled = append(doubled, corners[i], corners[i+1], corners[i], corners[i+1])
	}
	blob(img, p, doubled...)
}

// blob fills a smooth outline that is drawn towards the points x, y, x, y…
func blob(img *image.RGBA, p paint, points ...float32) {
	var bounds image.Rectangle
	for i := 0; i < len(points); i += 2 {
		x, y := int(points[i]), int(points[i+1])
		bounds = bounds.Union(image.Rect(x-1, y-1, x+2, y+2))
	}
	at := func(i int) (x, y float32) {
		return points[i%len(points)] - float32(bounds.Min.X), points[i%len(points)+1] - float32(bounds.Min.Y)
	}
	outline, mask := vector.NewRasterizer(bounds.Dx(), bounds.Dy()), image.NewAlpha(bounds)
	for i := 0; i <= len(points); i += 2 {
		x, y := at(i)
		nextX, nextY := at(i + 2)
		if i == 0 {
			outline.MoveTo((x+nextX)/2, (y+nextY)/2)
		} else {
			outline.QuadTo(x, y, (x+nextX)/2, (y+nextY)/2)
		}
	}
	outline.Draw(mask, bounds, image.Opaque, image.Point{})
	bounds = bounds.Intersect(img.Rect)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			if cover := mask.AlphaAt(x, y).A; cover > 0 {
				img.SetRGBA(x, y, mix(img.RGBAAt(x, y), p(x, y), float32(cover)/255))
			}
		}
	}
}
