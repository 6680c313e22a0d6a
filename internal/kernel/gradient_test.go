package kernel

import (
	"slices"
	"testing"
)

// pairs returns a number of channels that fills pairs of vectors.
func (t trial) pairs() int { return 2 * t.set.Lanes() * t.between(1, 3) }

func (p Pixels) at(pixel, channel int) float64 { return float64(p.Values[pixel*p.Stride+channel]) }

func TestGate(t *testing.T) {
	trials(t, 20, func(t trial) {
		count, slopes := t.between(1, 9), t.values(t.pairs())
		dst := t.pixels(count, len(slopes), t.IntN(3))
		src, before := Pixels{t.values(len(dst.Values)), dst.Stride}, Pixels{t.values(len(dst.Values)), dst.Stride}
		t.set.Gate(dst, src.Values, before.Values, slopes, count)
		for p := range count {
			for c, slope := range slopes {
				want := src.at(p, c)
				if before.at(p, c) < 0 {
					want *= float64(slope)
				}
				t.near(float32(dst.at(p, c)), want, p, c)
			}
		}
	})
}

func TestSumsOverPixels(t *testing.T) {
	trials(t, 12, func(t trial) {
		count, rows, columns := t.between(1, 250), 4*t.between(1, 2), t.pairs()
		left, right := t.pixels(count, columns, t.IntN(3)), t.pixels(count, columns, t.IntN(3))
		sum := func(start float32, i, j int) float64 {
			total := float64(start)
			for p := range count {
				total += left.at(p, i) * right.at(p, j)
			}
			return total
		}
		outer, own := t.values(rows*columns), t.values(columns)
		outerBefore, ownBefore := slices.Clone(outer), slices.Clone(own)
		t.set.AddOuterProducts(outer, left, right, rows, columns, count)
		t.set.AddProducts(own, left, right, count)
		for k, got := range outer {
			t.near(got, sum(outerBefore[k], k/columns, k%columns), "outer", k)
		}
		for c, got := range own {
			t.near(got, sum(ownBefore[c], c, c), "own", c)
		}
	})
}
