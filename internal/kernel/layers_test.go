package kernel

import (
	"slices"
	"testing"
)

// Every set, the plain twins included, is held to the definitions below, which share no code with any of them.

func (t trial) weights(in, out int) Weights {
	w := Weights{In: in, Out: out, Values: t.values(in * out)}
	if t.IntN(4) > 0 {
		w.Bias = t.values(out)
	}
	if t.IntN(3) > 0 {
		w.Slope = t.values(out)
	}
	return w
}

// output is the definition of output c of a layer.
func (w Weights) output(c int, residual float32, input func(i int) float64) float64 {
	sum := float64(residual)
	if w.Bias != nil {
		sum += float64(w.Bias[c])
	}
	for i := range w.In {
		sum += float64(w.Values[i*w.Out+c]) * input(i)
	}
	if w.Slope != nil && sum < 0 {
		sum *= float64(w.Slope[c])
	}
	return sum
}

func (t trial) pixels(count, channels, gap int) Pixels {
	channels = t.set.Round(channels)
	return Pixels{t.values(count*(channels+gap) - gap), channels + gap}
}

// planarRows returns count rows. Any beyond those of a packed map are zero.
func (t trial) planarRows(count int, p Planar) [][]float32 {
	rows, packed := make([][]float32, count), t.guarded(max(p.Packed-1, 0)*p.Step()+p.Len())
	for i := range rows {
		if rows[i] = t.guarded(p.Len()); i < p.Packed {
			rows[i] = packed[i*p.Step():]
		} else if p.Packed > 0 {
			continue
		}
		for c := range p.Channels {
			line := p.Channel(rows[i], c)
			for x := range line {
				line[x] = 2*t.Float32() - 1
			}
		}
	}
	return rows
}

// layout is packed half of the time, where that suits the size.
func (t trial) layout(width, height, channels int) Planar {
	if t.IntN(2) == 0 {
		return t.set.Pack(width, height, channels)
	}
	return t.set.Planar(width, channels)
}

func cloneRows(rows [][]float32) (clones [][]float32) {
	for _, row := range rows {
		clones = append(clones, slices.Clone(row))
	}
	return clones
}

func (p Planar) at(row []float32, c, x int) float64 {
	if x < 0 || x >= p.Width {
		return 0
	}
	return float64(p.Channel(row, c)[x])
}

// checkPlanar compares a row with want, and with zero just outside each channel.
func (t trial) checkPlanar(p Planar, row []float32, want func(c, x int) float64) {
	for c := range p.Channels {
		for x, got := range p.Channel(row, c) {
			t.near(got, want(c, x), p, c, x)
		}
		if first := Margin + c*p.Pitch; row[first-1] != 0 || row[first+p.Width] != 0 {
			t.Fatalf("%v: the padding of channel %d was overwritten", p, c)
		}
	}
}

// window picks the width of a 3×3 layer's input and its padding, and returns the width of its output.
func (t trial) window(stride, widest int) (in, padLeft, out int) {
	padLeft, padRight := t.IntN(2), t.IntN(2)
	in = t.between(3-padLeft-padRight, widest)
	return in, padLeft, (in+padLeft+padRight-3)/stride + 1
}

func TestDense(t *testing.T) {
	trials(t, 120, func(t trial) {
		w, count := t.weights(t.between(1, 40), t.between(1, 70)), t.between(1, 21)
		src, dst := t.pixels(count, w.In, t.IntN(3)), t.pixels(count, w.Out, t.IntN(3))
		before := slices.Clone(dst.Values)
		residual := [][]float32{nil, before, dst.Values}[t.IntN(3)]
		t.set.NewDense(w).Apply(dst, src, residual, count)
		for i, got := range dst.Values {
			p, c := i/dst.Stride, i%dst.Stride
			if c < w.Out {
				want := w.output(c, before[i]*float32(flag(residual != nil)), func(k int) float64 { return float64(src.Values[p*src.Stride+k]) })
				t.near(got, want, w.In, w.Out, count, p, c)
			} else if c >= t.set.Round(w.Out) {
				t.near(got, float64(before[i]), "between pixels")
			}
		}
	})
}

func TestStem(t *testing.T) {
	trials(t, 60, func(t trial) {
		width, padLeft, count := t.window(2, 40)
		in := t.set.Planar(width, t.between(1, MaxStemChannels))
		w, rows := t.weights(9*in.Channels, t.between(1, 50)), t.planarRows(3, in)
		dst := t.pixels(count, w.Out, t.IntN(3))
		t.set.NewStem(w).Apply(dst, [3][]float32(rows), in, padLeft, count)
		for i := range count * w.Out {
			x, c := i/w.Out, i%w.Out
			want := w.output(c, 0, func(k int) float64 { return in.at(rows[k/3%3], k/9, 2*x+k%3-padLeft) })
			t.near(dst.Values[x*dst.Stride+c], want, in, padLeft, x, c)
		}
	})
}

func TestDepthwise(t *testing.T) {
	trials(t, 200, func(t trial) {
		stride, gap, w := t.between(1, 2), t.IntN(3), t.weights(9, t.between(1, 40))
		width, padLeft, count := t.window(stride, 30)
		dst := t.pixels(count, w.Out, gap)
		var rows [3][]float32
		for i := range rows {
			rows[i] = t.pixels(width, w.Out, gap).Values
		}
		t.set.NewDepthwise(w, stride).Apply(dst, rows, width, padLeft, count)
		for i := range count * w.Out {
			x, c := i/w.Out, i%w.Out
			want := w.output(c, 0, func(k int) float64 {
				if column := stride*x + k%3 - padLeft; column >= 0 && column < width {
					return float64(rows[k/3][column*dst.Stride+c])
				}
				return 0
			})
			t.near(dst.Values[x*dst.Stride+c], want, stride, width, padLeft, x, c)
		}
	})
}

func TestMaxPool(t *testing.T) {
	trials(t, 30, func(t trial) {
		count, in := t.between(1, 9), t.set.Round(t.between(1, 40))
		out := in + t.IntN(30)
		dst, upper, lower := t.pixels(count, out, 1), t.pixels(2*count, in, 2), t.pixels(2*count, in, 2).Values
		t.set.MaxPool(dst, upper, lower, in, out, count)
		for i := range count * out {
			x, c, want := i/out, i%out, float32(0)
			if left, right := 2*x*upper.Stride+c, (2*x+1)*upper.Stride+c; c < in {
				want = max(upper.Values[left], upper.Values[right], lower[left], lower[right])
			}
			t.near(dst.Values[x*dst.Stride+c], float64(want), in, out, x, c)
		}
	})
}

// sparseLayer makes weights that are dense, sparse or nearly all zero, and filters of which some lack a centre.
func (t trial) sparseLayer(front Front) (channels int, filters, mix Weights) {
	channels = []int{t.between(1, 5), t.between(1, 40), t.between(100, 200)}[t.IntN(7)/3]
	inputs := channels
	switch front {
	case Patches:
		channels = min(channels, 20)
		inputs = 9 * channels
	case Filter, Halve:
		filters = t.weights(9, channels)
		filters.Slope, filters.Values[4*channels] = nil, 0
	case Direct:
	}
	mix = t.weights(inputs, t.between(1, 8))
	clear(mix.Slope)
	zeros := []float32{0, 0.7, 0.95}[t.IntN(3)]
	for i := range mix.Values {
		if t.Float32() < zeros {
			mix.Values[i] = 0
		}
	}
	return channels, filters, mix
}

func TestSparse(t *testing.T) {
	trials(t, 240, func(t trial) {
		front, accumulate := Front(t.IntN(4)), t.IntN(2)
		channels, filters, mix := t.sparseLayer(front)
		stride := front.Stride()
		width, padLeft, count := t.window(stride, []int{12, 3 * stride * t.set.Lanes(), 70, 2000/channels + 140}[t.IntN(4)])
		if front == Direct {
			padLeft, count = 0, width
		}
		layer, height := t.set.NewSparse(front, filters, mix, accumulate == 1), t.between(1, MostPacked)
		out := t.set.Pack(count, height, mix.Out)
		if out.Packed == 0 || !layer.CanPack() {
			out, height = t.set.Planar(count, mix.Out), Band
		}
		in := t.layout(width, stride*height, channels)
		src, dst := t.planarRows(front.Rows(height), in), t.planarRows(height, out)
		before, scratch := cloneRows(dst), t.guarded(layer.Scratch(out))
		setBits(scratch) // no number, which must not reach the padding
		if out.Packed > 0 {
			layer.ApplyPacked(dst[0], out, src, in, padLeft, scratch)
		} else {
			layer.Apply((*[Band][]float32)(dst), out, src, in, padLeft, scratch)
		}
		for y, row := range dst {
			t.checkPlanar(out, row, func(c, x int) float64 {
				tap := func(channel, k int) float64 { return in.at(src[stride*y+k/3], channel, stride*x+k%3-padLeft) }
				return mix.output(c, float32(accumulate)*out.Channel(before[y], c)[x], func(i int) float64 {
					switch {
					case mix.Values[i*mix.Out+c] == 0:
						return 0
					case front == Direct:
						return tap(i, 0)
					case front == Patches:
						return tap(i/9, i%9)
					}
					return filters.output(i, 0, func(k int) float64 { return tap(i, k) })
				})
			})
		}
	})
}

func TestAddEnlarged(t *testing.T) {
	trials(t, 60, func(t trial) {
		in := t.layout(t.between(1, t.between(1, 40)), 2, t.between(1, 4))
		out := t.layout(2*in.Width, 3, in.Channels)
		src, dst, changed := t.planarRows(2, in), t.planarRows(3, out), t.IntN(3)
		before := cloneRows(dst)
		t.set.AddEnlarged(dst[changed], out, src[0], src[1], in)
		for y, row := range dst {
			t.checkPlanar(out, row, func(c, x int) float64 {
				column := func(x int) float64 { return 0.75*in.at(src[0], c, x) + 0.25*in.at(src[1], c, x) }
				enlarged := 0.75*column(x/2) + 0.25*column(min(max(x/2-1+x%2*2, 0), in.Width-1))
				return out.at(before[y], c, x) + float64(flag(y == changed))*enlarged
			})
		}
	})
}
