package picture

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
		columns, rows := to.Size(w, h)
		// across and down are the steps in the source for one step in the result.
		across := [4]int{1, -from.Stride, -1, from.Stride}[quarters]
		down := [4]int{from.Stride, 1, -from.Stride, -1}[quarters]
		if mirror {
			across = -across
		}
		origin := max(-across, 0)*(columns-1) + max(-down, 0)*(rows-1)
		const strip = 64 // columns whose source rows stay in cache together
		for left := 0; left < columns; left += strip {
			for y := range rows {
				at, out := origin+y*down+left*across, to.Pix[y*columns+left:][:min(strip, columns-left)]
				for x := range out {
					out[x] = from.Pix[at]
					at += across
				}
			}
		}
	}
}
