package inference

import (
	"math"

	"edged/inference/face"
	"edged/inference/lknr"
	"edged/inference/pack"
	"edged/inference/subspace"
	"edged/internal/kernel"
)

// Options switch off a method, for ablations.
type Options struct{ WithoutLKNR, WithoutCCARBF bool }

// Variants is the number of different Options.
const Variants = 4

// Variant numbers the Options; the default is 0.
func (o Options) Variant() (variant int) {
	if o.WithoutLKNR {
		variant++
	}
	if o.WithoutCCARBF {
		variant += 2
	}
	return variant
}

// Describer turns Features into looks, descriptors and templates. It runs no network, so training measures with the
// very code that the device runs. It is immutable.
type Describer struct {
	wiring                      Wiring
	identity                    *subspace.Projection
	clarity                     [Embedders]*subspace.Projection
	banks                       []bank
	views                       []view
	identityLength, pixelLength int
}

type bank struct {
	*lknr.Frontaliser
	from float32
}

// NewDescriber prepares the trained part of a pack.
func NewDescriber(t pack.Trained, o Options) (*Describer, error) {
	w, err := readWeights(t, o)
	if err != nil {
		return nil, err
	}
	return newDescriber(w, o)
}

func newDescriber(w *Weights, o Options) (*Describer, error) {
	var s shapes
	d := &Describer{identityLength: w.Identity.Len(), wiring: w.Wiring}
	d.identity = s.projection(w.Identity, d.identityLength, w.Wiring.EmbeddingLength)
	for e, table := range w.Clarity {
		d.clarity[e] = s.projection(table, 1, w.Wiring.EmbeddingLength+w.Wiring.MapLength)
	}
	for _, b := range w.Banks {
		frontaliser, err := lknr.NewFrontaliser(b.Grid, b.Kernel, b.Patches)
		if err != nil {
			return nil, err
		}
		d.banks = append(d.banks, bank{frontaliser, b.From})
	}
	for i := range w.Views {
		d.pixelLength = max(d.pixelLength, w.Views[i].Fisher.Len())
	}
	for i := range w.Views {
		d.views = append(d.views, d.newView(&w.Views[i], o, &s))
	}
	if s.wrong {
		return nil, errShape
	}
	return d, nil
}

// Views is the number of vectors in a template.
func (d *Describer) Views() int { return len(d.views) }

// Width is the length of each: the network's features, the pixels', and two places that carry both sides' penalties.
func (d *Describer) Width() int { return d.identityLength + d.pixelLength + 2 }

// Flaw says, in plain words, why a face was not seen well enough for a poor match to mean a stranger.
type Flaw string

// The flaws.
const (
	Flawless Flaw = ""
	Small    Flaw = "too small"
	Turned   Flaw = "turned away"
	Dark     Flaw = "too dark"
	Blurred  Flaw = "blurred"
	Hidden   Flaw = "partly hidden"
	// HalfTurned is the mildest: such a face is a stranger's if it is nothing like anybody enrolled.
	HalfTurned Flaw = "half turned"
)

// Clear reports whether a face with this flaw can be called a stranger's.
func (f Flaw) Clear() bool { return f == Flawless || f == HalfTurned }

// Look is what one pass of the networks saw of one face.
type Look struct {
	View   View
	Turned bool
	Flaw   Flaw
	Weight float32 // how much a look of this view tells, up to 1

	detail, size float32
	vector       []float32
	identity     []float32 // of length one, in the metric of the first view
}

// Likeness is the cosine between two looks of any views: near 0 for different people.
func (l Look) Likeness(o Look) float32 { return kernel.Dot(l.identity, o.identity) }

// Detail is the size that a face counts as, given the Clarity matrix's output: its own size, unless it is blurred.
func Detail(size, clarity float32) float32 {
	return min(size, float32(math.Exp(float64(max(clarity, 0)))))
}

func (d *Describer) detail(f Features) float32 {
	var clarity [1]float32
	d.clarity[f.Embedder].Apply(clarity[:], f.network())
	if f.Embedder == ForFar {
		return min(Detail(f.Size, clarity[0]), d.views[Near].from-1)
	}
	return Detail(f.Size, clarity[0])
}

// Suits reports false for the Published embedder's features of a face that is not close, sharp and frontal.
func (d *Describer) Suits(f Features) bool {
	return f.Embedder != Published || d.viewOf(f.Turn >= face.TurnedFrom, d.detail(f)) == Near
}

// Interpret applies LKNR and CCA-RBF to one face's features, as its size and pose call for.
func (d *Describer) Interpret(f Features) Look {
	l := Look{Turned: f.Turn >= face.TurnedFrom, detail: d.detail(f), size: f.Size}
	l.View = d.viewOf(l.Turned, l.detail)
	v := &d.views[l.View]
	l.Weight, l.vector, l.identity = v.weight, make([]float32, d.Width()-2), make([]float32, d.identityLength)

	estimate := make([]float32, d.identityLength)
	v.estimate(estimate, f.network())
	v.metric.Apply(l.vector[:d.identityLength], estimate)
	d.views[Near].metric.Apply(l.identity, estimate)
	subspace.Normalise(l.identity)

	patch := NewPatch(f.Flat, l.Turned)
	d.describePixels(l.vector[d.identityLength:], v, patch, f.Turn)

	const leastBrightness, doubtfulWeight, mostClearTurn = 35, 0.04, 40
	switch {
	case !d.views[d.viewOf(false, f.Size)].clear:
		l.Flaw = Small
	case f.Turn >= mostClearTurn:
		l.Flaw = Turned
	case f.Doubtful:
		l.Flaw = Hidden
	case patch.brightness() < leastBrightness:
		l.Flaw = Dark
	case !d.views[d.viewOf(false, l.detail)].clear:
		l.Flaw = Blurred
	case f.Turn >= face.SurelyFrontal:
		l.Flaw = HalfTurned
	}
	// A frontal face that the networks doubt is often a profile that the mesh misread.
	if f.Doubtful && !l.Turned {
		l.Weight = min(l.Weight, doubtfulWeight)
	}
	return l
}

// describePixels sets dst to the Fisher features of the face as seen from the front, if the view uses them.
func (d *Describer) describePixels(dst []float32, v *view, patch Patch, turn float32) {
	if len(v.folded) > 0 {
		b := d.bankOf(turn)
		v.folded[b].Apply(dst, d.banks[b].Code(patch.Values))
	} else if v.fisher != nil {
		v.fisher.Apply(dst, patch.Values)
	}
}

// viewOf returns the view of a pose with the largest lower bound that the size reaches.
func (d *Describer) viewOf(turned bool, size float32) (best View) {
	from := float32(-1)
	for i := range d.views {
		if v := &d.views[i]; v.turned == turned && v.from <= size && v.from > from {
			best, from = View(i), v.from
		}
	}
	return best
}

func (d *Describer) bankOf(turn float32) (b int) {
	for b+1 < len(d.banks) && turn >= d.banks[b+1].from {
		b++
	}
	return b
}
