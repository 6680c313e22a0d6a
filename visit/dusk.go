package visit

import "edged/internal/picture"

// dusk brightens a dark frame for the detector and the mesh, which otherwise miss the darkest faces first.
// Looks are taken from the frame as it is, so that a dark face still counts as dark.
type dusk struct {
	gain   float32 // 1 in a frame that is light enough
	black  float32
	bright picture.Picture
	pixels [3][]uint8
	fresh  bool // bright shows the current frame
}

// measure sets the gain by a frame's highlights, from the motion gate's small copy of it.
func (d *dusk) measure(cells []uint8, e picture.Encoding) {
	const stride = 7 // a sample will do
	var counts [256]int
	for i := 0; i < len(cells); i += stride {
		counts[cells[i]]++
	}
	level, above := 255, 0
	for ; level > 0 && above+counts[level] <= len(cells)/stride/highlightShare; level-- {
		above += counts[level]
	}
	d.gain, d.black, d.fresh = 1, 0, false
	if e == picture.YCbCrLimited {
		d.black = 16
	}
	if highlight := max(float32(level)-d.black, 1); highlight < darkHighlight {
		d.gain = min(brightenedHighlight/highlight, mostGain)
	}
}

// brighten returns the frame itself, or a brighter copy that is valid until the next measure.
func (d *dusk) brighten(p *picture.Picture) *picture.Picture {
	if d.gain <= 1 {
		return p
	}
	if d.fresh {
		return &d.bright
	}
	var levels [256]uint8
	for v := range levels {
		levels[v] = uint8(min(d.black+d.gain*max(float32(v)-d.black, 0), 255))
	}
	d.bright, d.fresh = *p, true
	for i, plane := range p.Planes {
		if i > 0 && p.Encoding != picture.RGB {
			break // the colour of a dark frame is mostly noise
		}
		d.pixels[i] = append(d.pixels[i][:0], plane.Pix...)
		for k, v := range d.pixels[i] {
			d.pixels[i][k] = levels[v]
		}
		d.bright.Planes[i].Pix = d.pixels[i]
	}
	return &d.bright
}
