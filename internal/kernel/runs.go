package kernel

// A run is a tile of one row: up to longestRun vectors that follow each other.

// shortestRun is the number of vectors from which a row makes better tiles alone than with the rest of its band.
const shortestRun = 8

// CanPack says whether the layer can write packed rows.
func (l *Sparse) CanPack() bool { return l.front != Patches && l.parts[0].program != nil }

// ApplyPacked is Apply for the whole of a packed map. The front writes its bands packed, so that the mixing sees
// one long row.
func (l *Sparse) ApplyPacked(dst []float32, out Planar, src [][]float32, in Planar, padLeft int, scratch []float32) {
	l.check(out, in, scratch)
	out.check(dst)
	in.check(src[:l.front.Rows(out.Packed)]...)
	if !l.CanPack() || out.Packed == 0 {
		panic("kernel: the rows cannot be packed")
	}
	if l.front == Direct && in.Packed == out.Packed && in.Pitch == out.Pitch {
		l.mixInPlace([][]float32{dst}, out, src, in, scratch)
		return
	}
	plane := l.set.packedPlane(out)
	mask, planes := l.set.mask(scratch, out), scratch[plane:]
	fill := fillArgs{vectors: ceil(out.Width, l.set.Lanes()), tiles: 1, lineBytes: 4 * out.Step(), planeBytes: 4 * plane}
	for i := range l.parts {
		for y := 0; y < out.Packed; y += Band {
			fill.dst = planes[y*out.Step():]
			copy(fill.rows[:], src[l.front.Stride()*y:])
			l.fill(&fill, i, in, -padLeft)
		}
		l.mixRuns(i, dst, out, planes, plane, mask)
	}
}

// packedPlane is the scratch memory for one input of a packed map: whole bands, and a vector for the last row to
// run over. An odd number of cache lines spreads the inputs over all of the cache.
func (s Set) packedPlane(out Planar) int {
	return 16 * (ceil(ceil(out.Packed, Band)*Band*out.Step()+s.Lanes(), 16) | 1)
}

// mixInPlace reads rows where they lie, which serves a layer without a front if they are long enough for runs.
func (l *Sparse) mixInPlace(dst [][]float32, out Planar, src [][]float32, in Planar, scratch []float32) {
	mask := l.set.mask(scratch, out)
	for y, row := range dst {
		for i, p := range l.parts {
			l.mixRuns(i, row, out, src[y][Margin+p.first*in.Pitch:], in.Pitch, mask)
		}
	}
}

// mask returns, in scratch, a mask for the vectors of one channel that clears all but its pixels.
func (s Set) mask(scratch []float32, p Planar) []float32 {
	mask := scratch[:s.Round(max(p.Width, p.Packed*p.Step()))]
	clear(mask)
	for y := range max(p.Packed, 1) {
		setBits(mask[y*p.Step():][:p.Width])
	}
	return mask
}

// mixRuns runs part i on inputs that are pitch apart and as long as mask, in runs of about equal length.
func (l *Sparse) mixRuns(i int, dst []float32, out Planar, src []float32, pitch int, mask []float32) {
	a := sparseArgs{rows: [Band][]float32{dst}, pitchBytes: 4 * out.Pitch, inputBytes: 4 * pitch, channels: l.out, tiles: 1, height: 1}
	lanes := l.set.Lanes()
	one, _ := l.set.tileLimits()
	longest := min(max(one/(l.parts[i].inputs*lanes), 1), longestRun)
	for x, runs := 0, ceil(len(mask)/lanes, longest); runs > 0; x, runs = x+a.vectors*lanes, runs-1 {
		a.src, a.startBytes, a.vectors = src[x:], 4*(Margin+x), ceil((len(mask)-x)/lanes, runs)
		if x+a.vectors*lanes > out.Width {
			a.mask = mask[x:]
		}
		l.mix(&a, i)
	}
}
