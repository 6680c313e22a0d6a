package nn

import (
	"cmp"
	"slices"

	"edged/internal/kernel"
)

const (
	// bandPixels is about how many interleaved pixels are computed together: enough to pay for fetching the weights.
	bandPixels = 56
	// tall is the height from which a planar map is worth the extra band that aligns it with its reader.
	tall = 48
)

// plan lays out the flows for an input of w×h, if the network can run at that size.
func (r *Runner) plan(w, h int) bool {
	r.w, r.h = 0, 0
	if r.net.measure(r.flows, w, h) != nil {
		return false
	}
	r.w, r.h, r.pools = w, h, r.pools[:0]
	scratch, longest, longestAlone := 0, 0, 0
	for i := range r.flows {
		f := &r.flows[i]
		f.lay(r.net.set)
		f.rows, f.pool = resized(f.rows, f.h), r.poolFor(f)
		scratch, longest = max(scratch, f.scratch), max(longest, f.blockLen-(f.block-1)*f.step)
		if f.planar && f.layout.Packed == 0 {
			longestAlone = max(longestAlone, f.blockLen)
		}
		if f.sparse != nil {
			scratch = max(scratch, f.sparse.Scratch(f.layout))
		}
	}
	r.memory.rewind(r)
	r.scratch, r.zeros, r.discard = r.memory.take(scratch), r.memory.take(longest), r.memory.take(longestAlone)
	clear(r.zeros)
	for i, o := range r.net.outputs {
		f := &r.flows[o.stage]
		r.outputs[i] = resized(r.outputs[i], f.w*f.h*f.channels)
	}
	return true
}

func (f *flow) lay(set kernel.Set) {
	if f.planar {
		f.layout = f.planarLayout(set)
		f.step, f.band, f.block = f.layout.Step(), cmp.Or(f.layout.Packed, kernel.Band), max(f.layout.Packed, 1)
		f.blockLen = (f.block-1)*f.step + f.layout.Len()
		return
	}
	f.stride = set.Round(f.channels)
	if f.stride%128 == 0 {
		f.stride += 16 // or neighbouring pixels would crowd into a few cache sets
	}
	f.band = min(max(bandPixels/f.w, 1), f.h)
	f.step, f.block = f.w*f.stride, f.band
	f.blockLen = f.block * f.step
}

// pool holds free blocks of one layout, so the zeros that pad planar rows stay where they are. The block freed last
// is taken first, while it is still in cache.
type pool struct {
	layout    kernel.Planar
	length    int
	all, free [][]float32 // a block stays with its pool until the size of the input changes
}

func (r *Runner) poolFor(f *flow) int {
	length := f.blockLen
	for i, p := range r.pools {
		if p.layout == f.layout && p.length == length {
			return i
		}
	}
	i := len(r.pools)
	r.pools = slices.Grow(r.pools, 1)[:i+1] // keeps the lists of an earlier size, for their memory
	r.pools[i].layout, r.pools[i].length, r.pools[i].all = f.layout, length, r.pools[i].all[:0]
	return i
}

// place finds memory for rows y0 to y1 of f. It takes over the residual's if nothing else will read that again.
func (r *Runner) place(f *flow, y0, y1 int) (inPlace bool) {
	if f.addend != nil && f.addend != f.source && r.firstWanted(f.addend, f) >= y1 {
		copy(f.rows[y0:y1], f.addend.rows[y0:y1])
		return true
	}
	p := &r.pools[f.pool]
	for y := y0; y < y1; y += f.block {
		var block []float32
		if last := len(p.free) - 1; last >= 0 {
			block, p.free = p.free[last], p.free[:last]
		} else {
			if block = r.memory.take(p.length); f.planar {
				f.layout.Pad(block)
			}
			p.all = append(p.all, block)
		}
		for i := range min(f.block, y1-y) {
			f.rows[y+i] = block[i*f.step:]
		}
	}
	return false
}

// firstWanted returns the first row of f that a reader other than except has yet to read.
func (r *Runner) firstWanted(f, except *flow) int {
	first := f.h
	for _, i := range f.readers {
		reader := &r.flows[i]
		if reader == except || reader.done == reader.h {
			continue
		}
		if reader.addend == f {
			first = min(first, reader.done)
		}
		if reader.source == f {
			y, _ := reader.window.span(reader.done, reader.top)
			first = min(first, y)
		}
	}
	return first
}

// release frees the blocks of f that every reader has passed.
func (r *Runner) release(f *flow) {
	if f == nil {
		return
	}
	p, wanted := &r.pools[f.pool], min(r.firstWanted(f, nil), f.done)
	for f.freed < f.h && min(f.freed+f.block, f.h) <= wanted {
		if block := f.rows[f.freed]; block != nil {
			p.free = append(p.free, block)
		}
		f.freed += f.block
	}
}

// arena hands out memory, and keeps it from one size of input to the next.
type arena struct {
	chunks, rests [][]float32
	user          *Runner // whose plan the blocks follow
}

// chunkLen is large enough for Go to start a chunk on a page, which aligns every block with a cache line.
const chunkLen = 96 << 10

func (a *arena) rewind(user *Runner) { a.rests, a.user = append(a.rests[:0], a.chunks...), user }

// take returns a block that holds whatever it held before.
func (a *arena) take(n int) []float32 {
	whole := (n + 15) &^ 15
	i := slices.IndexFunc(a.rests, func(rest []float32) bool { return len(rest) >= whole })
	if i < 0 {
		chunk := make([]float32, max(chunkLen, whole))
		i, a.chunks, a.rests = len(a.rests), append(a.chunks, chunk), append(a.rests, chunk)
	}
	block := a.rests[i][:n:n]
	a.rests[i] = a.rests[i][whole:]
	return block
}
