package picture

import "encoding/binary"

// Turn makes dst a copy of p, turned clockwise by quarters and then mirrored, left for right,
// if asked. It reuses dst's memory; dst is not p.
func (p *Picture) Turn(dst *Picture, quarters int, mirror bool) {
	quarters &= 3
	w, h, shiftX, shiftY := p.W, p.H, p.Planes[1].ShiftX, p.Planes[1].ShiftY
	if quarters%2 == 1 {
		w, h, shiftX, shiftY = h, w, shiftY, shiftX
	}
	dst.Reset(w, h, p.Encoding, shiftX, shiftY)
	for c := range p.Planes {
		from, to := &p.Planes[c], &dst.Planes[c]
		t := turner{
			from:   from.Pix,
			across: [4]int{1, -from.Stride, -1, from.Stride}[quarters],
			down:   [4]int{from.Stride, 1, -from.Stride, -1}[quarters],
		}
		if mirror {
			t.across = -t.across
		}
		columns, rows := to.Size(w, h)
		t.origin = max(-t.across, 0)*(columns-1) + max(-t.down, 0)*(rows-1)
		t.fill(to.Pix, columns, rows)
	}
}

// turner reads a plane with other steps: pixel (x, y) is from[origin + x·across + y·down].
type turner struct {
	from                 []uint8
	origin, across, down int
}

// fill moves tiles of 8×8 pixels in 64-bit words, and then what is left at the edges.
func (t *turner) fill(to []uint8, columns, rows int) {
	for y := 0; y+8 <= rows; y += 8 {
		for x := 0; x+8 <= columns; x += 8 {
			t.tile(to[y*columns+x:], columns, t.origin+x*t.across+y*t.down)
		}
	}
	for y := range rows {
		x := columns &^ 7
		if y >= rows&^7 {
			x = 0
		}
		for ; x < columns; x++ {
			to[y*columns+x] = t.from[t.origin+x*t.across+y*t.down]
		}
	}
}

func (t *turner) tile(to []uint8, stride, at int) {
	along, next, sideways := t.across, t.down, t.across != 1 && t.across != -1
	if sideways {
		along, next = next, along
	}
	var words [8]uint64
	for i := range words {
		if along == 1 {
			words[i] = binary.LittleEndian.Uint64(t.from[at+i*next:])
		} else {
			words[i] = binary.BigEndian.Uint64(t.from[at+i*next-7:])
		}
	}
	if sideways {
		transpose(&words)
	}
	for i := range words {
		binary.LittleEndian.PutUint64(to[i*stride:], words[i])
	}
}

// transpose swaps the off-diagonal blocks of an 8×8 matrix of bytes: of side 4, then 2, then 1.
func transpose(w *[8]uint64) {
	swap := func(a, b uint64, shift uint, mask uint64) (uint64, uint64) {
		differ := (a>>shift ^ b) & mask
		return a ^ differ<<shift, b ^ differ
	}
	for i := range 4 {
		w[i], w[i+4] = swap(w[i], w[i+4], 32, 0x00000000ffffffff)
	}
	for i := 0; i < 8; i += 4 {
		a, c := swap(w[i], w[i+2], 16, 0x0000ffff0000ffff)
		b, d := swap(w[i+1], w[i+3], 16, 0x0000ffff0000ffff)
		w[i], w[i+1] = swap(a, b, 8, 0x00ff00ff00ff00ff)
		w[i+2], w[i+3] = swap(c, d, 8, 0x00ff00ff00ff00ff)
	}
}
