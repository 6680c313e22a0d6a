package main

import "edged/internal/kernel/gen/simd"

// dots multiplies rows with x. Four rows at a time share each load of x and keep four streams from memory going.
func dots(f *simd.Func) {
	dst, row, rows, stride := f.Arg("dst"), f.Arg("matrix"), f.Arg("rows"), f.Arg("rowBytes")
	for _, count := range []int{4, 1} {
		f.While(rows, count, func() {
			sums, xs := f.Vecs(2*count), f.Vecs(2)
			f.Zero(sums...)
			from := make([]simd.Reg, count)
			for i := range from {
				from[i] = f.Copy(row)
				f.Add(row, stride)
			}
			x, vectors := f.Arg("x"), f.Arg("vectors")
			for _, width := range []int{2, 1} {
				f.While(vectors, width, func() {
					f.Load(x.At(0), xs[:width]...)
					f.Add(x, width*f.Bytes)
					for i, p := range from {
						for j := range width {
							f.MulAddFrom(sums[2*i+j:][:1], xs[j], p.At(j*f.Bytes))
						}
						f.Add(p, width*f.Bytes)
					}
				})
			}
			for i := range count {
				f.Plus(sums[2*i], sums[2*i], sums[2*i+1])
				f.StoreSum(dst.At(4*i), sums[2*i])
			}
			f.Add(dst, 4*count)
		})
	}
}
