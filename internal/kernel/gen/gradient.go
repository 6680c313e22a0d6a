package main

import "edged/internal/kernel/gen/simd"

func gradientKernels() []simd.Kernel {
	return []simd.Kernel{{Name: "gate", Body: gate}, {Name: "outer", Body: outer}, {Name: "products", Body: products}}
}

func gate(f *simd.Func) {
	start, pixels := f.Copy(0), f.Arg("pixels")
	zero, one, minusOne, huge := f.Constant(0), f.Constant(1), f.Constant(-1), f.Constant(0x1p100)
	f.Repeat(pixels, func() {
		dst, src, before := f.Element("dst", start, 1), f.Element("src", start, 1), f.Element("before", start, 1)
		slopes, vectors, sign, factor, v := f.Arg("slopes"), f.Arg("vectors"), f.Vec(), f.Vec(), f.Vec()
		f.Repeat(vectors, func() {
			f.Load(before.At(0), sign)
			f.Load(slopes.At(0), factor)
			f.Load(src.At(0), v)
			// −1 where before is negative, and 0 elsewhere.
			f.Negative(sign, sign, zero)
			f.Mul(sign, sign, huge)
			f.Max(sign, sign, minusOne)
			f.Minus(factor, one, factor)
			f.Mul(factor, factor, sign)
			f.MulAdd(v, v, factor)
			f.Store(dst.At(0), v)
			for _, p := range []simd.Reg{dst, src, before, slopes} {
				f.Add(p, f.Bytes)
			}
		})
		f.Add(start, simd.Field("strideBytes"))
	})
}

func outer(f *simd.Func) {
	dst, first, quads := f.Arg("dst"), f.Arg("left"), f.Arg("quads")
	leftBytes, rightBytes := f.Arg("leftBytes"), f.Arg("rightBytes")
	f.Repeat(quads, func() {
		sums, ys := grid(f, 4, 2), f.Vecs(2)
		for _, row := range sums {
			f.Zero(row...)
		}
		left, right, pixels := f.Copy(first), f.Arg("right"), f.Arg("pixels")
		f.Repeat(pixels, func() {
			xs := f.Scalars(left.At(0))
			f.Load(right.At(0), ys...)
			outerProduct(f, sums, ys, func(i int) simd.Vec { return f.Pick(xs, i) })
			f.Add(left, leftBytes)
			f.Add(right, rightBytes)
		})
		for _, row := range sums {
			f.Accumulate(row, dst.At(0))
			f.Store(dst.At(0), row...)
			f.Add(dst, simd.Field("dstBytes"))
		}
		f.Add(first, 16)
	})
}

func products(f *simd.Func) {
	start, vectors := f.Copy(0), f.Arg("vectors")
	for _, width := range []int{4, 2} {
		f.While(vectors, width, func() {
			dst, left, right := f.Element("dst", start, 1), f.Element("left", start, 1), f.Element("right", start, 1)
			sums, xs, ys, pixels := f.Vecs(width), f.Vecs(width), f.Vecs(width), f.Arg("pixels")
			f.Load(dst.At(0), sums...)
			f.Repeat(pixels, func() {
				f.Load(left.At(0), xs...)
				f.Load(right.At(0), ys...)
				for i, sum := range sums {
					f.MulAdd(sum, xs[i], ys[i])
				}
				f.Add(left, simd.Field("leftBytes"))
				f.Add(right, simd.Field("rightBytes"))
			})
			f.Store(dst.At(0), sums...)
			f.Add(start, width*f.Bytes)
		})
	}
}
