package picture

func blendRows(dst []float32, src []uint8, stride int, weights []float32) {
	clear(dst)
	for k, w := range weights {
		for i, v := range src[k*stride:][:len(dst)] {
			dst[i] += w * float32(v)
		}
	}
}

func filterRow(dst, src []float32, starts []int32, weights []float32, taps int) {
	for i := range dst {
		var sum float32
		for k := 0; k < taps; k += 4 {
			s, w := (*[4]float32)(src[int(starts[i])+k:]), (*[4]float32)(weights[i*taps+k:])
			sum += (s[0]*w[0] + s[1]*w[1]) + (s[2]*w[2] + s[3]*w[3])
		}
		dst[i] = sum
	}
}

func cubicLine(dst []float32, dstPlane, n int, src []float32, stride, srcPlane int, walk [4]int64, table *cubicPhases) {
	x, y := walk[0], walk[1]
	for i := range n {
		wx, wy := &table[uint8(x>>24)], &table[uint8(y>>24)]
		at := int(y>>32)*stride + int(x>>32)
		for c := range 3 {
			var sum float32
			for k, w := range wy {
				s := (*[4]float32)(src[c*srcPlane+at+k*stride:])
				sum += w * ((s[0]*wx[0] + s[1]*wx[1]) + (s[2]*wx[2] + s[3]*wx[3]))
			}
			dst[c*dstPlane+i] = sum
		}
		x, y = x+walk[2], y+walk[3]
	}
}

func mixPlanes(a, b, c []float32, m *[14]float32) {
	for i, x := range a {
		y, z := b[i], c[i]
		a[i] = clamp(m[0]*x+m[1]*y+m[2]*z+m[3], m[12], m[13])
		b[i] = clamp(m[4]*x+m[5]*y+m[6]*z+m[7], m[12], m[13])
		c[i] = clamp(m[8]*x+m[9]*y+m[10]*z+m[11], m[12], m[13])
	}
}

func clamp(v, low, high float32) float32 {
	if v > high {
		return high
	}
	if v > low {
		return v
	}
	return low
}

func toBytes(dst []uint8, src []float32, scale, offset float32) {
	for i := range dst {
		dst[i] = uint8(clamp(src[i]*scale+offset, 0, 255) + 0.5)
	}
}

func boxMeans(dst, src []uint8, stride, factor int) {
	area := factor * factor
	for i := range dst {
		sum := area / 2
		for y := range factor {
			for _, v := range src[y*stride+i*factor:][:factor] {
				sum += int(v)
			}
		}
		dst[i] = uint8(sum / area)
	}
}

func splitPairs(even, odd, src []uint8) {
	for i := range even {
		even[i], odd[i] = src[2*i], src[2*i+1]
	}
}
