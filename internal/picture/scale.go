package picture

import (
	"math"

	"edged/internal/kernel"
)

// axis is a row of n cells, each step long, that begins at origin.
type axis struct {
	n            int
	origin, step float64
}

// filter holds, for each cell of an axis, the weights of the source samples under it.
type filter struct {
	cells   axis
	samples int

	taps     int       // weights per cell, a multiple of four
	weights  []float32 // taps for each cell
	starts   []int32   // each cell's first sample, counted from low
	low, end int       // the samples in use
}

// catmullRom is the cubic that passes through the samples and keeps ramps straight.
func catmullRom(x float32) float32 {
	x = math.Float32frombits(math.Float32bits(x) &^ (1 << 31))
	switch {
	case x < 1:
		return (1.5*x-2.5)*x*x + 1
	case x < 2:
		return ((2.5-0.5*x)*x-4)*x + 2
	}
	return 0
}

// fit prepares f for cells over a line of samples. When shrinking, the cubic is stretched to
// the cell, which makes it a low-pass. Weights beyond the line fall on its end samples.
func (f *filter) fit(cells axis, samples int) {
	if f.cells == cells && f.samples == samples {
		return
	}
	f.cells, f.samples = cells, samples
	stretch := max(math.Abs(cells.step), 1)
	reach := int(math.Ceil(4 * stretch))
	f.taps = (min(reach, samples) + 3) &^ 3
	f.weights, f.starts = grown(f.weights, cells.n*f.taps), grown(f.starts, cells.n)
	clear(f.weights)
	f.low, f.end = samples, 0
	pace := float32(1 / stretch)
	for i := range cells.n {
		centre := cells.origin + (float64(i)+0.5)*cells.step - 0.5
		centre = min(max(centre, -2*stretch), float64(samples)+2*stretch)
		first := int(math.Floor(centre-2*stretch)) + 1
		start := min(max(first, 0), samples-1)
		weights := f.weights[i*f.taps:][:f.taps]
		distance, sum := float32(float64(first)-centre), float32(0)
		for k := first; k < first+reach; k, distance = k+1, distance+1 {
			w := catmullRom(distance * pace)
			weights[min(max(k, 0), samples-1)-start] += w
			sum += w
		}
		norm := 1 / sum
		for k := range weights {
			weights[k] *= norm
		}
		f.starts[i] = int32(start)
		f.low, f.end = min(f.low, start), max(f.end, min(start+reach, samples))
	}
	for i := range f.starts {
		f.starts[i] -= int32(f.low)
	}
}

// cell returns cell i's first sample and its weights, without zeros at either end.
func (f *filter) cell(i int) (first int, weights []float32) {
	first, weights = f.low+int(f.starts[i]), f.weights[i*f.taps:][:f.taps]
	for weights[0] == 0 {
		first, weights = first+1, weights[1:]
	}
	for weights[len(weights)-1] == 0 {
		weights = weights[:len(weights)-1]
	}
	return first, weights
}

// scaler resamples one plane onto an upright grid, a row at a time. Filtering across costs far
// more than filtering down, so it is done on whichever side has fewer rows.
type scaler struct {
	across, down filter
	line         []float32 // one row at the source's width
	recent       []float32 // when enlarging: four source rows at the grid's width
	held         [4]int    // which rows those are; row y is in place y mod 4
}

// aim points s at plane c of src. The axes are in the picture's pixels.
func (s *scaler) aim(src *Picture, c int, x, y axis) {
	plane := &src.Planes[c]
	columns, rows := plane.Size(src.W, src.H)
	perX, perY := float64(int(1)<<plane.ShiftX), float64(int(1)<<plane.ShiftY)
	s.across.fit(axis{x.n, (x.origin - src.sitingX(c)) / perX, x.step / perX}, columns)
	s.down.fit(axis{y.n, y.origin / perY, y.step / perY}, rows)
	// The last cells' unused taps read past the line, with weight zero.
	s.line = grown(s.line, s.across.end-s.across.low+s.across.taps)
	s.recent, s.held = grown(s.recent, 4*x.n), [4]int{-1, -1, -1, -1}
}

// row writes row y of the grid.
func (s *scaler) row(dst []float32, plane *Plane, y int) {
	first, weights := s.down.cell(y)
	if math.Abs(s.down.cells.step) > 0.85 {
		s.blend(dst, plane, first, weights)
		return
	}
	var byPlace [4]float32
	for k, w := range weights {
		row, place := first+k, (first+k)%4
		if s.held[place] != row {
			s.held[place] = row
			s.blend(s.recent[place*len(dst):][:len(dst)], plane, row, []float32{1})
		}
		byPlace[place] = w
	}
	kernel.BlendFour(dst, s.recent, &byPlace)
}

// blend sums the source's rows from first on and filters the sum across.
func (s *scaler) blend(dst []float32, plane *Plane, first int, weights []float32) {
	f, rows := &s.across, plane.Pix[first*plane.Stride:]
	origin := int(f.cells.origin)
	left, right := max(-origin, 0), min(f.samples-origin, len(dst))
	if f.cells.step != 1 || float64(origin) != f.cells.origin || left >= right {
		kernel.BlendRows(s.line[:f.end-f.low], rows[f.low:], plane.Stride, weights)
		kernel.FilterRow(dst, s.line, f.starts, f.weights, f.taps)
		return
	}
	// The cells are the samples themselves.
	kernel.BlendRows(dst[left:right], rows[origin+left:], plane.Stride, weights)
	for i := range left {
		dst[i] = dst[left]
	}
	for i := right; i < len(dst); i++ {
		dst[i] = dst[right-1]
	}
}
