package main

import (
	"slices"

	"edged/internal/kernel/gen/simd"
)

// band is the number of rows in a tile.
const band = 4

func planarKernels() []simd.Kernel {
	return []simd.Kernel{
		{Name: "copyTiles", Body: copyTiles},
		{Name: "filterTiles", Body: filterTiles},
		{Name: "halveTiles", Body: halveTiles},
		{Name: "patchTiles", Body: patchTiles},
		{Name: "sparse", Body: sparse},
		{Name: "enlarge", Body: enlarge},
	}
}

// rowPointers loads the first count rows of the arguments and moves them to the first column.
func rowPointers(f *simd.Func, count int) []simd.Reg {
	rows := make([]simd.Reg, count)
	for i := range rows {
		rows[i] = f.Arg(simd.Field("rows").Slice(i))
		f.Add(rows[i], simd.Field("startBytes"))
	}
	return rows
}

// fill is the frame of the kernels that fill tiles: for each channel, for each tile, body reads the rows and writes
// planes planes at dst.
func fill(f *simd.Func, rowCount, stride, planes int, body func(rows []simd.Reg, w, dst simd.Reg, vectors int)) {
	rows, w, dst, channels := rowPointers(f, rowCount), f.Arg("weights"), f.Arg("dst"), f.Arg("channels")
	f.Switch(simd.Field("vectors"), []int{2, 1}, func(vectors int) {
		f.Repeat(channels, func() {
			tiles := f.Arg("tiles")
			f.Repeat(tiles, func() {
				f.Scope(func() { body(rows, w, dst, vectors) })
				for _, row := range rows {
					f.Add(row, stride*vectors*f.Bytes)
				}
				f.Add(dst, simd.Field("tileBytes"))
			})
			f.Set(tiles, simd.Field("skipBytes"))
			for _, row := range rows {
				f.Add(row, tiles)
			}
			f.Sub(dst, simd.Field("allTilesBytes"))
			f.Add(dst, planes*band*vectors*f.Bytes)
			f.Add(w, 12*4)
		})
	})
}

func copyTiles(f *simd.Func) {
	fill(f, band, 1, 1, func(rows []simd.Reg, _, dst simd.Reg, vectors int) {
		values := grid(f, band, vectors)
		for i, row := range rows {
			f.Load(row.At(0), values[i]...)
		}
		f.Store(dst.At(0), slices.Concat(values...)...)
	})
}

// biased takes a tile of registers and fills it with the float32 at m.
func biased(f *simd.Func, vectors int, m simd.Mem) [][]simd.Vec {
	sums := grid(f, band, vectors)
	f.Broadcast(sums[0][0], m)
	for _, v := range slices.Concat(sums...)[1:] {
		f.Move(v, sums[0][0])
	}
	return sums
}

// filterTiles goes through the filter by columns, so that each load serves up to three rows of the tile.
func filterTiles(f *simd.Func) {
	fill(f, band+2, 1, 1, func(rows []simd.Reg, w, dst simd.Reg, vectors int) {
		sums := biased(f, vectors, w.At(12))
		for _, kx := range []int{1, 0, 2} {
			f.Scope(func() {
				column := f.Scalars(w.At(16 * kx))
				taps := []simd.Vec{f.Pick(column, 0), f.Pick(column, 1), f.Pick(column, 2)}
				inputs := grid(f, 2, vectors)
				// In this order no two rows in succession add to the same sum more than they must.
				order := []int{0, 3, 1, 4, 2, 5}
				f.Load(rows[order[0]].At(4*kx), inputs[0]...)
				for n, y := range order {
					if n+1 < len(order) {
						f.Load(rows[order[n+1]].At(4*kx), inputs[(n+1)%2]...)
					}
					for ky, tap := range taps {
						if y-ky < 0 || y-ky >= band {
							continue
						}
						for j, sum := range sums[y-ky] {
							f.MulAdd(sum, inputs[n%2][j], tap)
						}
					}
				}
			})
		}
		f.Store(dst.At(0), slices.Concat(sums...)...)
	})
}

// alternateTaps loads the three columns under a vector of outputs at stride 2.
func alternateTaps(f *simd.Func, m simd.Mem) []simd.Vec {
	even, odd := f.LoadAlternate(m)
	return []simd.Vec{even, odd, f.LoadEven(m.Plus(8))}
}

func halveTiles(f *simd.Func) {
	fill(f, 2*band+1, 2, 1, func(rows []simd.Reg, w, dst simd.Reg, vectors int) {
		sums := biased(f, vectors, w.At(12))
		columns := []simd.Scalars{f.Scalars(w.At(0)), f.Scalars(w.At(16)), f.Scalars(w.At(32))}
		for ky := range 3 {
			f.Scope(func() {
				taps := []simd.Vec{f.Pick(columns[0], ky), f.Pick(columns[1], ky), f.Pick(columns[2], ky)}
				for y, row := range sums {
					for j, sum := range row {
						f.Scope(func() {
							for kx, in := range alternateTaps(f, rows[2*y+ky].At(2*j*f.Bytes)) {
								f.MulAdd(sum, in, taps[kx])
							}
						})
					}
				}
			})
		}
		f.Order(slices.Concat(sums...)...)
		f.Store(dst.At(0), slices.Concat(sums...)...)
	})
}

func patchTiles(f *simd.Func) {
	fill(f, 2*band+1, 2, 9, func(rows []simd.Reg, _, dst simd.Reg, vectors int) {
		for i, row := range rows {
			for j := range vectors {
				f.Scope(func() {
					taps := alternateTaps(f, row.At(2*j*f.Bytes))
					f.Order(taps...)
					for ky := i % 2; ky < 3; ky += 2 {
						if y := (i - ky) / 2; y >= 0 && y < band {
							for kx, v := range taps {
								f.Store(dst.At((((3*ky+kx)*band+y)*vectors+j)*f.Bytes), v)
							}
						}
					}
				})
			}
		}
	})
}

func sparse(f *simd.Func) {
	rows, src, tiles := rowPointers(f, band), f.Arg("src"), f.Arg("tiles")
	zero := f.Vec()
	f.Zero(zero)
	f.Switch(simd.Field("vectors"), []int{2, 1}, func(vectors int) {
		f.Switch(simd.Field("accumulate"), []int{0, 1}, func(accumulate int) {
			f.Repeat(tiles, func() {
				program, channels := f.Arg("program"), f.Arg("channels")
				f.Repeat(channels, func() { sparseChannel(f, rows, src, program, zero, vectors, accumulate == 1) })
				for _, row := range rows {
					f.Add(row, vectors*f.Bytes)
				}
				f.Add(src, simd.Field("tileBytes"))
			})
		})
	})
}

// sparseChannel computes one channel of one tile and moves program to the next.
func sparseChannel(f *simd.Func, rows []simd.Reg, src, program simd.Reg, zero simd.Vec, vectors int, accumulate bool) {
	count, offset, p := f.Reg(), f.Reg(), f.Reg()
	f.LoadUint32(count, program.At(0))
	f.LoadUint32(offset, program.At(4))
	f.Times(offset, simd.Field("pitchBytes"))
	var sums [][]simd.Vec
	if accumulate {
		sums = grid(f, band, vectors)
		f.Scope(func() {
			bias := f.Vec()
			f.Broadcast(bias, program.At(8))
			for y, row := range rows {
				f.Index(p, row, offset, 1)
				f.PlusFrom(sums[y], bias, p.At(0))
			}
		})
	} else {
		sums = biased(f, vectors, program.At(8))
	}
	f.Add(program, 12)
	all := slices.Concat(sums...)
	term := func(into []simd.Vec, at int) {
		f.Scope(func() {
			f.LoadUint32(p, program.At(at))
			f.Index(p, src, p, vectors)
			f.MulAddFrom(into, f.Factor(program.At(at+4)), p.At(0))
		})
	}
	if vectors == 1 {
		// Four sums alone would wait for each other, so alternate terms go to a second set.
		f.Scope(func() {
			second := f.Vecs(band)
			f.Zero(second...)
			f.While(count, 2, func() {
				term(all, 0)
				term(second, 8)
				f.Add(program, 16)
			})
			for i, v := range all {
				f.Plus(v, v, second[i])
			}
		})
	}
	f.If(count, simd.NotEqual, 0, func() {
		f.Repeat(count, func() {
			term(all, 0)
			f.Add(program, 8)
		})
	})
	f.If(simd.Field("rectify"), simd.NotEqual, 0, func() {
		for _, v := range all {
			f.Positive(v, v, zero)
		}
	})
	for y, row := range rows {
		f.Index(p, row, offset, 1)
		f.Store(p.At(0), sums[y]...)
	}
}

func enlarge(f *simd.Func) {
	dst, near, far, channels := f.Arg("dst"), f.Arg("near"), f.Arg("far"), f.Arg("channels")
	quarter, threeQuarters := f.Constant(0.25), f.Constant(0.75)
	f.Repeat(channels, func() {
		out, a, b, vectors := f.Copy(dst), f.Copy(near), f.Copy(far), f.Arg("vectors")
		f.Repeat(vectors, func() {
			columns := f.Vecs(3)
			for i, v := range columns {
				f.Load(a.At(4*i), v)
				f.Mul(v, v, threeQuarters)
				f.MulAddFrom(columns[i:i+1], quarter, b.At(4*i))
			}
			even, odd := f.Vec(), f.Vec()
			f.Mul(even, columns[1], threeQuarters)
			f.Move(odd, even)
			f.MulAdd(even, columns[0], quarter)
			f.MulAdd(odd, columns[2], quarter)
			sums := f.Interleave(even, odd)
			f.Accumulate(sums, out.At(0))
			f.Store(out.At(0), sums...)
			f.Add(a, f.Bytes)
			f.Add(b, f.Bytes)
			f.Add(out, 2*f.Bytes)
		})
		f.Add(dst, simd.Field("dstBytes"))
		f.Add(near, simd.Field("srcBytes"))
		f.Add(far, simd.Field("srcBytes"))
	})
}
