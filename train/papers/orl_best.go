package papers

import (
	"math"
	"math/rand/v2"
	"slices"

	"edged/inference/ccarbf"
	"edged/inference/subspace"
	"edged/internal/picture"
)

// Our best adds to the paper's method: distorted copies of the training photos, which teach it what a small turn or
// shift does to 8×8 pixels; ridges; and an RBF that maps to the person's mean in a Fisher space.
// These settings were chosen on the first 20 people alone.
const (
	mostCopies    = 64
	copiesAPerson = 128
	mostCentres   = 700

	lowRidge, highRidge, fisherRidge = 0.3, 0.3, 3
	// rbfSpread is the root mean square length of CL, which sets how local the multiquadric is.
	rbfSpread, rbfTau = 1.8, 0.003
)

// orlPair is one training pair. The high side is in square roots of the levels.
type orlPair struct{ low, high []float32 }

// newORLPair also gives the low side the size of each step between neighbours, which a linear map cannot form.
func newORLPair(pixels []float32) orlPair {
	roots := func(levels []float32) []float32 {
		out := make([]float32, len(levels))
		for i, v := range levels {
			out[i] = float32(math.Sqrt(float64(max(v, 0))))
		}
		return out
	}
	low := roots(shrink(pixels))
	step := func(a, b int) float32 { return float32(math.Abs(float64(low[a] - low[b]))) }
	for i := range lowSide * lowSide {
		if i%lowSide > 0 {
			low = append(low, step(i, i-1))
		}
		if i >= lowSide {
			low = append(low, step(i, i-lowSide))
		}
	}
	return orlPair{low, roots(pixels)}
}

// distortedCopies returns the photo, its mirror image, and copies of both that are moved, turned and lit a little otherwise.
func distortedCopies(photo *picture.Floats, random *rand.Rand) []orlPair {
	var sampler picture.Sampler
	var mirrored, distorted picture.Floats
	photo.Mirror(&mirrored)
	distorted.Resize(highSide, highSide)
	sides := []*picture.Floats{photo, &mirrored}
	copies := []orlPair{newORLPair(photo.Plane(0)), newORLPair(mirrored.Plane(0))}
	normal := func(deviation float32) float32 { return deviation * float32(random.NormFloat64()) }
	places, light := make([]picture.Point, highSide*highSide), make([]float32, highSide*highSide)
	for len(copies) < mostCopies {
		const half = highSide / 2
		dx, dy, zoom, roll := normal(1), normal(1), 1+normal(0.03), normal(0.03)
		yaw, pitch := normal(2.5), normal(1.5)
		gain, slopeX, slopeY := 1+normal(0.08), normal(0.1), normal(0.05)
		for i := range places {
			u, v := (float32(i%highSide)+0.5)/half-1, (float32(i/highSide)+0.5)/half-1
			// A turn of the head moves the middle of the face and leaves its outline.
			depth := (1 - u*u) * (1 - 0.6*v*v)
			places[i] = picture.Point{X: half*(1+zoom*u+roll*v) + dx + yaw*depth, Y: half*(1+zoom*v-roll*u) + dy + pitch*depth}
			light[i] = gain + slopeX*u + slopeY*v
		}
		sampler.Remap(&distorted, sides[len(copies)%2], places)
		pixels := distorted.Plane(0)
		for i := range pixels {
			pixels[i] *= light[i]
		}
		copies = append(copies, newORLPair(pixels))
	}
	return copies
}

func ourBest(s orlSplit, copies int) (orlNamer, error) {
	var low, highImages, basis subspace.Samples
	var people []int
	for _, photo := range s.training {
		for i, c := range photo.copies[:copies] {
			low.Append(c.low)
			highImages.Append(c.high)
			people = append(people, photo.person)
			if i < 6 { // These span the space well enough, at a fraction of the work.
				basis.Append(c.high)
			}
		}
	}
	pca, err := subspace.Principal(basis, 80)
	if err != nil {
		return nil, err
	}
	high := pca.Apply(highImages)
	return func(dims int) ([]int, error) {
		r, err := fitResolver(low, high, people, dims)
		if err != nil {
			return nil, err
		}
		probes := r.resolve(stack(s.probes, func(p *orlPhoto) []float32 { return p.copies[0].low }))
		if copies > 1 { // The mirror image is a second look at the probe.
			for i, v := range r.resolve(stack(s.probes, func(p *orlPhoto) []float32 { return p.copies[1].low })).Values {
				probes.Values[i] += v
			}
		}
		named := nearest(directions(probes), directions(r.targets))
		for i, row := range named {
			named[i] = people[row]
		}
		return named, nil
	}, nil
}

// resolver is CCA-RBF from low-resolution features to the mean Fisher features of a person's high-resolution photos.
type resolver struct {
	toCoherent subspace.Linear
	rbf        ccarbf.RBF
	targets    subspace.Samples // of each training sample
}

func fitResolver(low, high subspace.Samples, people []int, dims int) (*resolver, error) {
	coherent, err := ccarbf.CCA(low, high, dims, lowRidge, highRidge)
	if err != nil {
		return nil, err
	}
	ch := coherent.High.Apply(high)
	fisher, _, err := subspace.Fisher(ch, people, dims, fisherRidge)
	if err != nil {
		return nil, err
	}
	r := &resolver{toCoherent: spread(coherent.Low, low, rbfSpread), targets: subspace.ClassMeans(fisher.Apply(ch), people)}
	cl := r.toCoherent.Apply(low)
	r.rbf, err = ccarbf.Approximate(cl, r.targets, someOf(cl, mostCentres), rbfTau)
	return r, err
}

func (r *resolver) resolve(low subspace.Samples) subspace.Samples {
	return r.rbf.Apply(r.toCoherent.Apply(low))
}

// spread scales a map so that it gives the samples that root mean square length.
func spread(l subspace.Linear, x subspace.Samples, length float32) subspace.Linear {
	y := l.Apply(x)
	scale := float64(length/subspace.Normalise(y.Values)) * math.Sqrt(float64(y.Len()))
	return l.Weighted(slices.Repeat([]float64{scale}, y.Dim))
}
