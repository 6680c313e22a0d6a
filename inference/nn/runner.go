package nn

import (
	"math"
	"slices"

	"edged/internal/kernel"
)

// Runner is the scratch memory with which one goroutine runs a network.
type Runner struct {
	net     *Network
	w, h    int
	flows   []flow // one for each stage
	memory  *arena
	pools   []pool
	input   []float32
	outputs [][]float32
	scratch []float32
	zeros   []float32                          // the row above and below every map
	discard []float32                          // takes the rows of a band that lie below the map
	under   [2*kernel.MostPacked + 1][]float32 // the rows that a planar stage reads
}

// flow is the state of one stage during a run.
type flow struct {
	*stage
	source, addend  *flow
	w, h, top, left int

	layout         kernel.Planar // of a planar stage
	stride         int           // of an interleaved one
	band           int           // rows computed together
	block          int           // rows that lie together in memory
	step, blockLen int           // from one row of a block to the next, and the length of all
	pool           int

	rows        [][]float32 // each reaches to the end of its block
	busy        bool        // need is at work on it
	freed, done int         // the rows from freed to done are in memory
}

// NewRunner returns a Runner. Its memory grows to what the largest input needs.
func (n *Network) NewRunner() *Runner {
	return &Runner{net: n, memory: new(arena), flows: make([]flow, len(n.stages)), outputs: make([][]float32, len(n.outputs))}
}

// Share makes r use the scratch memory of other, which must never run at the same time. Each keeps its own outputs.
func (r *Runner) Share(other *Runner) { r.memory = other.memory }

// Run computes the outputs, in NHWC order, from the planes R, G and B of w×h values each. They are valid until the
// next Run. It returns nil for a size that [Network.Shapes] refuses.
func (r *Runner) Run(input []float32, w, h int) [][]float32 { return r.run(input, w, h, nil) }

// RunWhere is Run for a detector, whose first output is a score. The other outputs are valid only in rows where some
// score reaches least, which saves computing boxes for the empty parts of a picture.
func (r *Runner) RunWhere(input []float32, w, h int, least float32) [][]float32 {
	return r.run(input, w, h, func(score float32) bool { return score >= least })
}

func (r *Runner) run(input []float32, w, h int, wanted func(score float32) bool) [][]float32 {
	if (w != r.w || h != r.h || w == 0 || r.memory.user != r) && !r.plan(w, h) {
		return nil
	}
	r.input = input[:3*w*h]
	for i := range r.pools {
		r.pools[i].free = append(r.pools[i].free[:0], r.pools[i].all...)
	}
	for i := range r.flows {
		r.flows[i].freed, r.flows[i].done = 0, 0
	}
	for f := r.hindmost(); f != nil; f = r.hindmost() {
		end := min(f.done+f.band, f.h)
		if scores := r.scoresBeside(f, end); wanted != nil && scores != nil && !slices.ContainsFunc(scores, wanted) {
			r.skip(f, end)
		} else {
			r.need(f, end)
		}
	}
	r.input = nil
	return r.outputs
}

// hindmost returns the unfinished output that has come the least far. Keeping them level lets shared rows go early.
func (r *Runner) hindmost() (last *flow) {
	for _, o := range r.net.outputs {
		if f := &r.flows[o.stage]; f.done < f.h && (last == nil || f.done*last.h < last.done*f.h) {
			last = f
		}
	}
	return last
}

// scoresBeside returns the first output for the next rows of the output f, or nil if those cannot be left out.
func (r *Runner) scoresBeside(f *flow, end int) []float32 {
	first := &r.flows[r.net.outputs[0].stage]
	if !f.planar || len(f.readers) > 0 || first.h != f.h || first.done < end {
		return nil
	}
	return r.outputs[0][f.done*first.w*first.channels : end*first.w*first.channels]
}

// skip passes over the rows of f up to end, and over those of its source that only they would have read.
func (r *Runner) skip(f *flow, end int) {
	clear(f.rows[f.done:end])
	f.done = end
	if src := f.source; src != nil && len(src.readers) == 1 && !src.isOutput {
		wanted := r.firstWanted(src, nil)
		if wanted < src.h {
			wanted -= wanted % src.block
		}
		r.skip(src, max(wanted, src.done))
	}
	r.release(f.addend)
	r.release(f.source)
}

// need computes f as far as row end.
func (r *Runner) need(f *flow, end int) {
	for end = min(end, f.h); f.done < end; f.busy = false {
		f.busy = true
		y0, y1 := f.done, min(f.done+f.band, f.h)
		if y0 == 0 && f.planar && f.block == 1 && f.h >= tall {
			// A short first band makes all later ones end just where the reader's do.
			y1 = (end-1)%f.band + 1
		}
		if f.source != nil {
			_, reach := f.window.span(y1-1, f.top)
			r.need(f.source, reach)
		}
		if f.addend != nil {
			r.need(f.addend, y1)
		}
		inPlace := r.place(f, y0, y1)
		f.compute(r, f, y0, y1)
		f.done = y1
		if inPlace {
			clear(f.addend.rows[y0:y1])
		}
		for i, o := range r.net.outputs {
			if &r.flows[o.stage] == f {
				o.write(r.outputs[i], f, y0, y1)
			}
		}
		r.release(f.addend)
		r.release(f.source)
		r.release(f)
		r.feedBranches(f)
	}
}

// feedBranches runs the narrowing 1×1 layers that branch off f at once, while its rows are in cache. Left until they
// are wanted, they would keep all of f in memory.
func (r *Runner) feedBranches(f *flow) {
	if len(f.readers) < 2 {
		return
	}
	for _, i := range f.readers {
		b := &r.flows[i]
		if b.planar && !b.busy && b.addend == nil && b.window.single() && b.channels < f.channels {
			r.need(b, f.done)
		}
	}
}

// rowsUnder fills rows with the source's from the first under row y. Any not in memory are padding, or lie under a part
// of the band that is discarded.
func (r *Runner) rowsUnder(rows [][]float32, f *flow, y int) {
	first, _ := f.window.span(y, f.top)
	for i := range rows {
		rows[i] = r.zeros
		if y := first + i; y >= 0 && y < f.source.done {
			rows[i] = f.source.rows[y]
		}
	}
}

// write copies rows of f to their place in an output.
func (o output) write(dst []float32, f *flow, y0, y1 int) {
	// Each input pixel gives a piece to each of block output rows.
	piece := f.channels / o.block
	for y := y0; y < y1; y++ {
		for i := range o.block {
			out := dst[(y*o.block+i)*f.w*piece:][:f.w*piece]
			if f.planar {
				f.layout.Interleave(out, f.rows[y], i*piece, piece)
			} else {
				for x := range f.w {
					copy(out[x*piece:][:piece], f.rows[y][x*f.stride+i*piece:])
				}
			}
			for x := 0; o.sigmoid && x < len(out); x++ {
				out[x] = float32(1 / (1 + math.Exp(-float64(out[x]))))
			}
		}
	}
}

// resized returns s with length n, in the same memory if that is enough.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
