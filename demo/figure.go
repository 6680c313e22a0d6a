package demo

import (
	"image"
	"image/color"
	"image/draw"
	"slices"

	"edged/internal/people"
	"edged/internal/picture"
)

// A figure is as wide as a built-in picture, and reaches below the frame. In its pixels:
const (
	figureHeight = 1150
	figureEyes   = 185
	figureFace   = 150
)

// figure is a built-in person's head on a painted body.
type figure struct {
	person people.Person
	view   people.Shot
	// colour is already multiplied by cover, so that scaling leaves no fringe.
	colour, cover *picture.Picture
}

func newFigure(person people.Person, view people.Shot) *figure {
	img := image.NewRGBA(image.Rect(0, 0, people.Side, figureHeight))
	jumper := []color.RGBA{rgb(0xb5452f), rgb(0xd9a032), rgb(0x2d7f86), rgb(0x5b6e3a), rgb(0x7a4a8c), rgb(0x34507f)}[slices.Index(people.All(), person)]
	// A turned body is narrower, and its neckline is lower at the front than at the nape.
	turn := map[people.Shot]float32{people.Left: -1, people.Right: 1}[view]
	body := func(points ...float32) []float32 {
		for i := 0; i < len(points); i += 2 {
			x, y := points[i], points[i+1]
			points[i] = people.Side/2 + x*(1-0.14*turn*turn) - 17*turn
			points[i+1] = y + turn*min(max(x, -60), 60)*0.22
		}
		return points
	}
	blob(img, flat(shade(jumper, 0.55)), body(-66, 298, 66, 298, 90, 400, -90, 400)...)
	head := cutOut(person.Picture(view))
	draw.Draw(img, head.Rect, head, head.Rect.Min, draw.Over)

	for _, side := range []float32{-1, 1} {
		blob(img, rounded(rgb(0x2f3a4d), people.Side/2+side*70-17*turn, 90),
			body(-side*8, 780, side*140, 780, side*150, 900, side*125, 1250, side*22, 1250, -side*2, 940)...)
	}
	blob(img, rounded(jumper, people.Side/2-17*turn, 190), body(
		0, 366, 44, 344, 58, 300, 66, 304, 100, 328, 172, 350, 176, 440, 150, 560, 142, 700, 152, 830, 140, 846,
		0, 856, -140, 846, -152, 830, -142, 700, -150, 560, -176, 440, -172, 350, -100, 328, -66, 304, -58, 300, -44, 344)...)
	for _, side := range []float32{-1, 1} { // arms, with the hands in the pockets
		blob(img, rounded(shade(jumper, 0.93), people.Side/2+side*(158-22*turn*turn)-17*turn, 55), body(
			side*140, 345, side*186, 370, side*196, 520, side*198, 660, side*160, 800, side*104, 812, side*100, 760,
			side*128, 640, side*122, 470)...)
	}

	f := &figure{person, view, picture.New(people.Side, figureHeight, picture.RGB, 0, 0), picture.NewGrey(people.Side, figureHeight)}
	for c, plane := range []picture.Plane{f.colour.Planes[0], f.colour.Planes[1], f.colour.Planes[2], f.cover.Planes[0]} {
		for i := range plane.Pix {
			plane.Pix[i] = img.Pix[4*i+c]
		}
	}
	return f
}

// cutOut keeps skin and hair. The studio's wall and shirts are light and never warm in colour.
func cutOut(photo *picture.Picture) *image.NRGBA {
	const lowestRow = 380 // the jumper hides the rest
	img := photo.RGBA()
	cover := make([]int, people.Side*people.Side)
	for i := range cover {
		red, green, blue := int(img.Pix[4*i]), int(img.Pix[4*i+1]), int(img.Pix[4*i+2])
		cover[i] = min(max(16*(red-blue-4), 6*(160-green), 0), 255)
		if x, y := i%people.Side-people.Side/2, i/people.Side-220; x*x*4+y*y < 90*90 {
			cover[i] = 255 // teeth and the whites of the eyes
		}
	}
	for y := range figureEyes - 40 { // shine on a bald head
		row := cover[y*people.Side:][:people.Side]
		for x := range row {
			if slices.Contains(row[:x], 255) && slices.Contains(row[x:], 255) {
				row[x] = 255
			}
		}
	}
	head := &image.NRGBA{Pix: img.Pix, Stride: img.Stride, Rect: image.Rect(0, 1, people.Side, lowestRow)}
	head.Pix = head.Pix[head.Stride:]
	for i := people.Side; i < lowestRow*people.Side; i++ {
		// The outermost pixels are mixed with the wall.
		img.Pix[4*i+3] = uint8(min(cover[i], cover[i-1], cover[i+1], cover[i-people.Side]))
	}
	return head
}
