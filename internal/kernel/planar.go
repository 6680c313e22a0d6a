package kernel

// Margin is the number of zeros before the first channel of a planar row.
const Margin = 16

// Planar is the layout in which a vector holds neighbouring pixels of one channel, so that a zero weight can be
// skipped. A row holds its channels one after another. The value before and the value after each channel are zero,
// which is the padding that filters need; others beyond the width are computed and ignored.
type Planar struct {
	Width, Channels int
	Pitch           int // from one channel to the next
}

// Planar lays out rows of the given size.
func (s Set) Planar(width, channels int) Planar {
	return Planar{width, channels, s.Round(width) + s.Lanes()}
}

// Len is the length of a row. It ends with room for a filter of stride 2 to overshoot.
func (p Planar) Len() int { return (Margin + p.Channels*p.Pitch + 2*Margin + 15) &^ 15 }

// Channel returns one channel of a row.
func (p Planar) Channel(row []float32, c int) []float32 { return row[Margin+c*p.Pitch:][:p.Width] }

// Interleave writes count channels of a row, from first, to dst pixel by pixel.
func (p Planar) Interleave(dst, row []float32, first, count int) {
	c := 0
	for ; c+4 <= count; c += 4 {
		c0 := p.Channel(row, first+c)
		c1, c2, c3 := p.Channel(row, first+c+1)[:len(c0)], p.Channel(row, first+c+2)[:len(c0)], p.Channel(row, first+c+3)[:len(c0)]
		for x, v := range c0 {
			out := (*[4]float32)(dst[x*count+c:])
			out[0], out[1], out[2], out[3] = v, c1[x], c2[x], c3[x]
		}
	}
	for ; c < count; c++ {
		for x, v := range p.Channel(row, first+c) {
			dst[x*count+c] = v
		}
	}
}

func (p Planar) check(rows ...[]float32) {
	for _, row := range rows {
		_ = row[p.Len()-1]
	}
}

// AddEnlarged adds a row of a picture enlarged twice, bilinearly with half-pixel centres, to dst. near and far are the
// two rows of the small picture, laid out as src, that it lies between.
func (s Set) AddEnlarged(dst, near, far []float32, src Planar) {
	out := s.Planar(2*src.Width, src.Channels)
	out.check(dst)
	src.check(near, far)
	s.enlarge(&enlargeArgs{
		dst: dst[Margin:], near: near[Margin-1:], far: far[Margin-1:], dstBytes: 4 * out.Pitch, srcBytes: 4 * src.Pitch,
		channels: src.Channels, vectors: s.Round(src.Width) / s.Lanes(),
	})
	// The kernel took the picture to be zero beyond its edges, where it repeats, and wrote over the padding.
	for c := range src.Channels {
		line, first := dst[Margin+c*out.Pitch:][:out.Pitch], Margin+c*src.Pitch
		last := first + src.Width - 1
		line[0] += 0.1875*near[first] + 0.0625*far[first]
		line[out.Width-1] += 0.1875*near[last] + 0.0625*far[last]
		line[out.Width], line[out.Pitch-1] = 0, 0
	}
}

// enlargeArgs holds near and far from one value before their first.
type enlargeArgs struct {
	dst, near, far     []float32
	dstBytes, srcBytes int
	channels, vectors  int
}

func enlargeGo(a *enlargeArgs) {
	for c := range a.channels {
		dst, near, far := a.dst[c*a.dstBytes/4:], a.near[c*a.srcBytes/4:], a.far[c*a.srcBytes/4:]
		left, middle := 0.75*near[0]+0.25*far[0], 0.75*near[1]+0.25*far[1]
		for x := range a.vectors * goLanes {
			right := 0.75*near[x+2] + 0.25*far[x+2]
			dst[2*x] += 0.75*middle + 0.25*left
			dst[2*x+1] += 0.75*middle + 0.25*right
			left, middle = middle, right
		}
	}
}
