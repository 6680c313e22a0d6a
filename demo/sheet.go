package demo

import (
	"image"
	"image/color"

	"edged/internal/picture"
)

// Column is what the contact sheet shows of one event.
type Column struct {
	Title, Detail string
	// Seen is the visitor as the camera saw them, and Frontal their virtual frontal view.
	Seen, Frontal *picture.Picture
	// Enrolled is the picture that they were matched with, or nil if they were not named.
	Enrolled *picture.Picture
}

// ContactSheet lays the columns side by side.
func ContactSheet(columns []Column) *picture.Picture {
	const (
		cell, gap       = 180, 12
		labels, heading = 132, 66
		pitch           = cell + gap
	)
	ink, faint := rgb(0x1f2328), rgb(0x656d76)
	c := picture.NewCanvas(labels+len(columns)*pitch, heading+3*pitch, color.White)
	for row, label := range [][2]string{{"As seen", "at the decision"}, {"Frontal view", "made by LKNR"}, {"Enrolled", "one picture each"}} {
		at := image.Pt(gap, heading+row*pitch+cell/2-22)
		c.Text(at, label[0], 17, ink)
		c.Text(at.Add(image.Pt(0, 24)), label[1], 13, faint)
	}
	for i, column := range columns {
		left, verdict := labels+i*pitch, rgb(0x1a7f37)
		if column.Enrolled == nil {
			verdict = rgb(0xbc4c00)
		}
		centred := func(y int, text string, size int, colour color.Color) {
			c.Text(image.Pt(left+(cell-c.TextWidth(text, size))/2, y), text, size, colour)
		}
		centred(gap, column.Title, 20, verdict)
		centred(gap+28, column.Detail, 13, faint)
		for row, p := range []*picture.Picture{column.Seen, column.Frontal, column.Enrolled} {
			place := image.Rect(0, 0, cell, cell).Add(image.Pt(left, heading+row*pitch))
			c.Fill(place, rgb(0xeff1f3))
			if p == nil {
				centred(place.Min.Y+cell/2-9, "none", 15, faint)
				continue
			}
			size := image.Pt(p.W, p.H).Mul(cell).Div(max(p.W, p.H))
			c.Paste(image.Rectangle{Max: size}.Add(place.Min.Add(place.Size().Sub(size).Div(2))), p)
		}
	}
	return c.Picture()
}
