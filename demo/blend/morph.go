package main

import (
	"math"

	"edged/internal/people"
	"edged/internal/picture"
)

// flow is a square field of displacements, x and then y, from the mean shape into one photo.
type flow [2][]float32

// morph warps the photos to their mean shape and averages them. The warps come from dense
// Lucas–Kanade flow towards the running average, coarse to fine, which also lines up what has
// no landmarks: hair, ears and shoulders.
func morph(photos []*picture.Picture) *picture.Floats {
	flows := make([]flow, len(photos))
	var mean *picture.Floats
	for _, level := range []struct {
		side, rounds int
		window       float64
	}{{25, 15, 6}, {50, 15, 8}, {50, 15, 4}, {100, 15, 6}, {100, 15, 3}, {200, 10, 3.5}, {people.Side, 3, 4}} {
		side := level.side
		scaled, warped := make([]*picture.Floats, len(photos)), make([]*picture.Floats, len(photos))
		for i, photo := range photos {
			scaled[i], flows[i] = floats(photo, side), flows[i].resized(side)
		}
		for round := 0; ; round++ {
			for i := range photos {
				warped[i] = flows[i].apply(scaled[i])
			}
			mean = average(warped)
			if round == level.rounds {
				break
			}
			for i := range photos {
				flows[i].improve(warped[i], mean, level.window)
			}
			centre(flows)
		}
	}
	sharpen(mean)
	return mean
}

func floats(p *picture.Picture, side int) *picture.Floats {
	f, step := &picture.Floats{W: side, H: side}, float32(p.W)/float32(side)
	new(picture.Sampler).Warp(f, p, picture.Affine{A: step, E: step}, picture.Range{Scale: 1})
	return f
}

func average(all []*picture.Floats) *picture.Floats {
	mean := new(picture.Floats)
	mean.Resize(all[0].W, all[0].H)
	for _, f := range all {
		for i, v := range f.Pix {
			mean.Pix[i] += v / float32(len(all))
		}
	}
	return mean
}

func (f flow) resized(side int) flow {
	out := flow{make([]float32, side*side), make([]float32, side*side)}
	if f[0] == nil {
		return out
	}
	old := int(math.Sqrt(float64(len(f[0]))))
	for k := range out {
		for i := range out[k] {
			out[k][i] = f[k][i/side*old/side*old+i%side*old/side] * float32(side) / float32(old)
		}
		blur(out[k], side, 1)
	}
	return out
}

func (f flow) apply(src *picture.Floats) *picture.Floats {
	at := make([]picture.Point, len(f[0]))
	for i := range at {
		at[i] = picture.Point{X: float32(i%src.W) + 0.5 + f[0][i], Y: float32(i/src.W) + 0.5 + f[1][i]}
	}
	dst := &picture.Floats{W: src.W, H: src.H}
	new(picture.Sampler).Remap(dst, src, at)
	return dst
}

// improve takes one damped step that brings warped closer to mean.
func (f flow) improve(warped, mean *picture.Floats, window float64) {
	const damping = 8
	side, n := mean.W, mean.W*mean.H
	var sums [5][]float32 // the normal equations: xx, xy, yy, xe, ye
	for k := range sums {
		sums[k] = make([]float32, n)
	}
	green, target := warped.Plane(1), mean.Plane(1)
	// Skin and light differ between sitters; only the detail of the difference is shape.
	tone := make([]float32, n)
	for i := range tone {
		tone[i] = target[i] - green[i]
	}
	blur(tone, side, float64(side)/25)
	for y := 1; y < side-1; y++ {
		for i := y*side + 1; i < (y+1)*side-1; i++ {
			dx := (green[i+1] - green[i-1] + target[i+1] - target[i-1]) / 4
			dy := (green[i+side] - green[i-side] + target[i+side] - target[i-side]) / 4
			e := target[i] - green[i] - tone[i]
			sums[0][i], sums[1][i], sums[2][i], sums[3][i], sums[4][i] = dx*dx, dx*dy, dy*dy, dx*e, dy*e
		}
	}
	for _, sum := range sums {
		blur(sum, side, window)
	}
	for i := range n {
		xx, xy, yy := sums[0][i]+damping, sums[1][i], sums[2][i]+damping
		det := xx*yy - xy*xy
		f[0][i] += (yy*sums[3][i] - xy*sums[4][i]) / det
		f[1][i] += (xx*sums[4][i] - xy*sums[3][i]) / det
	}
	blur(f[0], side, window/2)
	blur(f[1], side, window/2)
}

// centre makes the flows sum to zero, so that no sitter's shape prevails.
func centre(flows []flow) {
	for k := range flows[0] {
		for i := range flows[0][k] {
			var sum float32
			for _, f := range flows {
				sum += f[k][i]
			}
			for _, f := range flows {
				f[k][i] -= sum / float32(len(flows))
			}
		}
	}
}

// sharpen restores the crispness that resampling and averaging took.
func sharpen(f *picture.Floats) {
	for c := range 3 {
		plane := f.Plane(c)
		soft := append([]float32(nil), plane...)
		blur(soft, f.W, 1)
		for i := range plane {
			plane[i] += 0.7 * (plane[i] - soft[i])
		}
	}
}

// blur smooths a square plane about as a Gaussian would, by exponential filters run both ways.
func blur(plane []float32, side int, sigma float64) {
	const passes = 2
	variance := sigma * sigma / passes
	keep := float32((variance + 1 - math.Sqrt(2*variance+1)) / variance)
	for range passes {
		for line := range side {
			smooth(plane, line*side, 1, side, keep)
			smooth(plane, line*side+side-1, -1, side, keep)
		}
		for line := range side {
			smooth(plane, line, side, side, keep)
			smooth(plane, line+side*(side-1), -side, side, keep)
		}
	}
}

func smooth(plane []float32, at, step, n int, keep float32) {
	v := plane[at]
	for ; n > 0; n, at = n-1, at+step {
		v = plane[at] + keep*(v-plane[at])
		plane[at] = v
	}
}
