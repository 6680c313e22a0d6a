package main

import (
	"fmt"
	"slices"

	"edged/internal/kernel/gen/simd"
)

// longestRun is the most vectors in a tile.
const longestRun = 12

// sparse runs a program on tiles of a band's rows, or on one run of packed rows.
func sparse(f *simd.Func) {
	src, inputBytes, pitchBytes, accumulate := f.Arg("src"), f.Arg("inputBytes"), f.Often("pitchBytes"), f.Often("accumulate")
	f.Switch(simd.Field("height"), []int{band, 1}, func(height int) {
		var widths []int
		for vectors := longestRun / height; vectors > 0; vectors-- {
			widths = append(widths, vectors)
		}
		rows, tiles := rowPointers(f, height), f.Arg("tiles")
		f.Switch(simd.Field("vectors"), widths, func(vectors int) {
			f.Repeat(tiles, func() {
				t := sparseTile{f, rows, src, inputBytes, f.Arg("program"), pitchBytes, accumulate, grid(f, height, vectors)}
				f.Repeat(f.Arg("channels"), t.channel)
				for _, row := range rows {
					f.Add(row, vectors*f.Bytes)
				}
				f.Add(src, simd.Field("tileBytes"))
			})
		})
	})
}

// sparseTile is the registers of the work on one tile.
type sparseTile struct {
	*simd.Func
	rows                     []simd.Reg
	src, inputBytes, program simd.Reg
	pitchBytes, accumulate   any
	sums                     [][]simd.Vec
}

// channel computes one channel and moves the program to the next.
func (t sparseTile) channel() {
	count, all := t.Reg(), slices.Concat(t.sums...)
	t.LoadUint32(count, t.program.At(0))
	offset := t.Reg()
	t.Scope(func() {
		channels := t.LoadShorts(t.program.At(4), 2)
		for _, c := range channels {
			t.Times(c, t.pitchBytes)
		}
		t.Set(offset, channels[0])
		t.eachRow(channels[1], t.prefetch)
	})
	t.Scope(func() { t.begin(offset) })
	t.Add(t.program, 12)
	t.Scope(func() { t.terms(count) })
	rectify(t.Func, all)
	if len(t.rows) == 1 {
		t.If(simd.Field("mask"), simd.NotEqual, 0, func() { t.Mask(all, t.Arg("mask").At(0)) })
	}
	t.eachRow(offset, func(p simd.Reg, sums []simd.Vec) { t.Store(p.At(0), sums...) })
}

func (t sparseTile) eachRow(offset simd.Reg, body func(p simd.Reg, sums []simd.Vec)) {
	t.Scope(func() {
		p := t.Reg()
		for y, row := range t.rows {
			t.Index(p, row, offset, 1)
			body(p, t.sums[y])
		}
	})
}

// prefetch serves a later channel. The program takes them in no order that the processor could foresee.
func (t sparseTile) prefetch(p simd.Reg, sums []simd.Vec) {
	last := (len(sums) - 1) * t.Bytes
	// A piece that is shorter than a cache line starts in one that the tile before it has used.
	for at := 0; at < last && last+t.Bytes >= 64; at += 64 {
		t.Prefetch(p.At(at))
	}
	t.Prefetch(p.At(last))
}

// begin sets the sums to the bias, plus what the rows hold if the arguments ask for it.
func (t sparseTile) begin(offset simd.Reg) {
	bias := t.Vec()
	t.Broadcast(bias, t.program.At(8))
	t.Switch(t.accumulate, []int{1, 0}, func(accumulate int) {
		if accumulate == 1 {
			t.eachRow(offset, func(p simd.Reg, sums []simd.Vec) { t.PlusFrom(sums, bias, p.At(0)) })
			return
		}
		for _, v := range slices.Concat(t.sums...) {
			t.Move(v, bias)
		}
	})
}

// terms adds count terms to the sums. Few sums would wait for each other, so then terms take turns among several sets.
func (t sparseTile) terms(count simd.Reg) {
	first := slices.Concat(t.sums...)
	sets := [][]simd.Vec{first, first}
	if len(first) <= longestRun/2 {
		sets[1] = t.Vecs(len(first))
		t.Zero(sets[1]...)
	}
	t.Mark(fmt.Sprintf("sparse %dx%d", len(t.sums), len(t.sums[0])))
	t.While(count, 2, func() { t.add(sets) })
	t.If(count, simd.NotEqual, 0, func() { t.add(sets[:1]) })
	for i, v := range sets[1] {
		if v != first[i] {
			t.Plus(first[i], first[i], v)
		}
	}
}

// add adds the program's next term to each of sets. All addresses come first, for the sake of in-order cores.
func (t sparseTile) add(sets [][]simd.Vec) {
	inputs, weights := t.LoadShorts(t.program.At(0), len(sets)), t.Factors(t.program.At(4), len(sets))
	for _, input := range inputs {
		t.Locate(input, t.src, t.inputBytes)
	}
	t.Add(t.program, 4+4*len(sets))
	for i, sums := range sets {
		t.MulAddFrom(sums, weights[i], inputs[i].At(0))
	}
}
