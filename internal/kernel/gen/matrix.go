package main

import "edged/internal/kernel/gen/simd"

func matrixKernels() []simd.Kernel {
	return []simd.Kernel{
		{Name: "dots", Body: func(f *simd.Func) { dots(f, f.Bytes, f.Load) }},
		{Name: "halfDots", Body: func(f *simd.Func) { dots(f, f.Bytes/2, f.LoadHalves) }},
	}
}

// dots multiplies rows with x. Four rows at a time share each load of x and keep four streams from memory going.
// load reads vectors of the matrix, each stored in so many bytes.
func dots(f *simd.Func, bytes int, load func(simd.Mem, ...simd.Vec)) {
	dst, row, rows, stride := f.Arg("dst"), f.Arg("matrix"), f.Arg("rows"), f.Arg("rowBytes")
	for _, count := range []int{4, 1} {
		f.While(rows, count, func() {
			sums, xs, values := f.Vecs(2*count), f.Vecs(2), f.Vecs(2)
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
						load(p.At(0), values[:width]...)
						for j := range width {
							f.MulAdd(sums[2*i+j], xs[j], values[j])
						}
						f.Add(p, width*bytes)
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
