package picture

import (
	"image"
	"image/color"
	"image/draw"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Canvas is a picture being drawn on.
type Canvas struct {
	img      *image.RGBA
	typeface *opentype.Font
}

// NewCanvas returns a canvas of one colour.
func NewCanvas(w, h int, background color.Color) *Canvas {
	c := newCanvas(image.NewRGBA(image.Rect(0, 0, w, h)))
	c.Fill(c.img.Rect, background)
	return c
}

// Canvas returns a canvas that starts as a copy of p.
func (p *Picture) Canvas() *Canvas { return newCanvas(p.RGBA()) }

func newCanvas(img *image.RGBA) *Canvas {
	typeface, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		panic(err) // the font is compiled in
	}
	return &Canvas{img, typeface}
}

// Picture returns a copy of what has been drawn.
func (c *Canvas) Picture() *Picture { return FromImage(c.img) }

// Fill paints r.
func (c *Canvas) Fill(r image.Rectangle, colour color.Color) {
	draw.Draw(c.img, r, image.NewUniform(colour), image.Point{}, draw.Over)
}

// Paste draws p, scaled to fill r.
func (c *Canvas) Paste(r image.Rectangle, p *Picture) {
	draw.Draw(c.img, r, p.Scaled(p.Bounds(), r.Dx(), r.Dy()).RGBA(), image.Point{}, draw.Src)
}

// Text writes one line, size pixels high, whose top left corner is at the point.
func (c *Canvas) Text(at image.Point, text string, size int, colour color.Color) {
	face := c.face(size)
	dot := fixed.P(at.X, at.Y+face.Metrics().Ascent.Round())
	(&font.Drawer{Dst: c.img, Src: image.NewUniform(colour), Face: face, Dot: dot}).DrawString(text)
}

// TextWidth returns how wide Text would draw the line.
func (c *Canvas) TextWidth(text string, size int) int {
	return font.MeasureString(c.face(size), text).Ceil()
}

func (c *Canvas) face(size int) font.Face {
	face, err := opentype.NewFace(c.typeface, &opentype.FaceOptions{Size: float64(size), DPI: 72})
	if err != nil {
		panic(err) // NewFace has no failing path
	}
	return face
}

// Box outlines r and, unless label is empty, writes it in white on a tab that stays in view.
// Lines and letters grow with the canvas.
func (c *Canvas) Box(r image.Rectangle, label string, colour color.Color) {
	size := max(12, max(c.img.Rect.Dx(), c.img.Rect.Dy())/50)
	outer := r.Inset(-size / 6)
	c.Fill(image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, r.Min.Y), colour)
	c.Fill(image.Rect(outer.Min.X, r.Max.Y, outer.Max.X, outer.Max.Y), colour)
	c.Fill(image.Rect(outer.Min.X, r.Min.Y, r.Min.X, r.Max.Y), colour)
	c.Fill(image.Rect(r.Max.X, r.Min.Y, outer.Max.X, r.Max.Y), colour)
	if label == "" {
		return
	}
	tab := image.Pt(c.TextWidth(label, size)+size/2, size*4/3)
	at := image.Pt(max(0, min(outer.Min.X, c.img.Rect.Dx()-tab.X)), max(0, outer.Min.Y-tab.Y))
	c.Fill(image.Rectangle{at, at.Add(tab)}, colour)
	c.Text(at.Add(image.Pt(size/4, size/10)), label, size, color.White)
}

// SideBySide returns the pictures in a row, each scaled to the height.
func SideBySide(height int, pictures ...*Picture) *Picture {
	const gap = 4
	places, right := make([]image.Rectangle, len(pictures)), -gap
	for i, p := range pictures {
		places[i] = image.Rect(0, 0, p.W*height/max(p.H, 1), height).Add(image.Pt(right+gap, 0))
		right = places[i].Max.X
	}
	c := NewCanvas(max(right, 0), height, color.White)
	for i, p := range pictures {
		c.Paste(places[i], p)
	}
	return c.Picture()
}
