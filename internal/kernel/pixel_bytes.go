package kernel

import "slices"

// ToBytes sets dst to scale × src + offset, rounded and kept within 0…255.
func ToBytes(dst []uint8, src []float32, scale, offset float32) {
	active.round(dst, src, scale, offset)
}

func (s Set) round(dst []uint8, src []float32, scale, offset float32) {
	s.forBlocks(len(dst), 4).toBytes(&toBytesArgs{dst, src[:len(dst)], len(dst), scale, offset + 0.5})
}

type toBytesArgs struct {
	dst           []uint8
	src           []float32
	n             int
	scale, offset float32
}

func toBytesGo(a *toBytesArgs) {
	for i, v := range a.src[:a.n] {
		a.dst[i] = uint8(between(v*a.scale+a.offset, 0, 255))
	}
}

// BoxMeans sets dst to the rounded means of a row of factor×factor boxes of src. factor is 2, 4, 8 or 16.
func BoxMeans(dst, src []uint8, stride, factor int) { active.boxes(dst, src, stride, factor) }

func (s Set) boxes(dst, src []uint8, stride, factor int) {
	if factor != 2 && factor != 4 && factor != 8 && factor != 16 {
		panic("kernel: a box's side must be 2, 4, 8 or 16")
	}
	src = src[:(factor-1)*stride+len(dst)*factor]
	s.forBlocks(len(dst), 2).boxMeans(&boxMeansArgs{dst, src, len(dst), stride, factor})
}

type boxMeansArgs struct {
	dst, src          []uint8
	n, stride, factor int
}

func boxMeansGo(a *boxMeansArgs) {
	area := a.factor * a.factor
	for i := range a.n {
		sum := area / 2
		for y := range a.factor {
			for _, v := range a.src[y*a.stride+i*a.factor:][:a.factor] {
				sum += int(v)
			}
		}
		a.dst[i] = uint8(sum / area)
	}
}

// Difference sets dst to |a − b| and returns its largest value. dst may be a or b.
func Difference(dst, a, b []uint8) uint8 { return active.differ(dst, a, b) }

func (s Set) differ(dst, a, b []uint8) uint8 {
	var largest [32]uint8
	n, done := len(dst), len(dst)&^(len(largest)-1)
	s.difference(&differenceArgs{dst, a[:n], b[:n], largest[:], done})
	differenceGo(&differenceArgs{dst[done:], a[done:], b[done:], largest[:], n - done})
	return slices.Max(largest[:])
}

// differenceArgs asks for whole vectors. The largest difference ends up somewhere in largest.
type differenceArgs struct {
	dst, a, b, largest []uint8
	n                  int
}

func differenceGo(a *differenceArgs) {
	largest := a.largest[0]
	for i, v := range a.a[:a.n] {
		a.dst[i] = max(v, a.b[i]) - min(v, a.b[i])
		largest = max(largest, a.dst[i])
	}
	a.largest[0] = largest
}

// SplitPairs fills even and odd, which have one length, with the bytes at even and at odd places of src.
func SplitPairs(even, odd, src []uint8) { active.split(even, odd, src) }

func (s Set) split(even, odd, src []uint8) {
	n := len(even)
	s.forBlocks(n, 4).splitPairs(&splitPairsArgs{even, odd[:n], src[:2*n], n})
}

type splitPairsArgs struct {
	even, odd, src []uint8
	n              int
}

func splitPairsGo(a *splitPairsArgs) {
	for i := range a.n {
		a.even[i], a.odd[i] = a.src[2*i], a.src[2*i+1]
	}
}
