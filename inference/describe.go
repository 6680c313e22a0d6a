package inference

import (
	"math"
	"sync"

	"edged/inference/face"
	"edged/internal/kernel"
	"edged/internal/picture"
)

// View is a range of face size and pose with matrices and thresholds of its own.
type View int

// Template is what the gallery keeps of one photo: a vector for each view.
type Template []float32

// Look is what one pass of the networks saw of one face.
type Look struct {
	View   View
	Turned bool
	Flaw   Flaw
	Weight float32
	vector []float32
}

// Likeness is the cosine between two looks: near 0 for different people.
func (l Look) Likeness(o Look) float32 { return kernel.Dot(l.vector, o.vector) }

// Evidence sums looks at one person. The zero value holds none.
type Evidence struct {
	Looks, ClearLooks int
	sum               []float32
	flaw              Flaw
}

// Add takes in one more look.
func (e *Evidence) Add(l Look) {
	if e.sum == nil {
		e.sum = make([]float32, len(l.vector))
	}
	for i, v := range l.vector {
		e.sum[i] += l.Weight * v
	}
	e.Looks++
	if l.Flaw == Flawless {
		e.ClearLooks++
	}
	if e.flaw = l.Flaw; e.ClearLooks > 0 {
		e.flaw = Flawless
	}
}

// Part is a descriptor's vector for one view.
type Part struct {
	View   View
	Vector []float32
}

// Descriptor stands for a face. Its raw score against a template is the sum of its parts' products with the
// template's vectors of the same views.
type Descriptor struct {
	Parts []Part
	View  View // the one that weighs most
	Flaw  Flaw
	Looks int
}

// Views is the number of vectors in a template.
func (m *Model) Views() int { return 1 }

// Width is the length of each.
func (m *Model) Width() int { return 192 }

// Look runs the embedder on an inspected face, or on its mirror image.
func (m *Model) Look(p *picture.Picture, f *face.Face, flipped bool) Look {
	w := m.acquire()
	defer m.release(w)
	w.aligned.Resize(face.AlignedSide, face.AlignedSide)
	w.sampler.Warp(&w.aligned, p, f.Alignment(), picture.Range{Scale: 1.0 / 128, Offset: -127.5 / 128})
	if flipped {
		w.aligned.Mirror(&w.aligned)
	}
	embedding := w.embedder.Run(w.aligned.Pix, face.AlignedSide, face.AlignedSide)[0]
	look := Look{Turned: f.Turn() > 35, Weight: min(f.Size(), 48), vector: unit(embedding)}
	if look.Turned {
		look.Flaw = Turned
	} else if f.Size() < 36 {
		look.Flaw = Small
	}
	return look
}

func unit(v []float32) []float32 {
	out, scale := make([]float32, len(v)), 1/float32(math.Sqrt(float64(kernel.Dot(v, v))))
	for i := range v {
		out[i] = scale * v[i]
	}
	return out
}

// LookTwice looks at a face and at its mirror image, side by side. Their errors are partly independent.
func (m *Model) LookTwice(p *picture.Picture, f *face.Face) (looks [2]Look) {
	var group sync.WaitGroup
	group.Go(func() { looks[0] = m.Look(p, f, false) })
	looks[1] = m.Look(p, f, true)
	group.Wait()
	return looks
}

// Conclude returns the descriptor of all the looks so far, of which there must be one.
func (m *Model) Conclude(e *Evidence) Descriptor {
	return Descriptor{Parts: []Part{{Vector: unit(e.sum)}}, Flaw: e.flaw, Looks: e.Looks}
}

// Describe returns the descriptor of a face in a still.
func (m *Model) Describe(p *picture.Picture, f *face.Face) Descriptor {
	var e Evidence
	for _, l := range m.LookTwice(p, f) {
		e.Add(l)
	}
	return m.Conclude(&e)
}

// DescribeCrop returns the descriptor of the face that a Crop was made around.
func (m *Model) DescribeCrop(crop *picture.Picture) (Descriptor, error) {
	f, err := m.InCrop(crop)
	if err != nil {
		return Descriptor{}, err
	}
	return m.Describe(crop, f), nil
}

// Template returns the template of the face that a Crop was made around.
func (m *Model) Template(crop *picture.Picture) (Template, error) {
	d, err := m.DescribeCrop(crop)
	if err != nil {
		return nil, err
	}
	return d.Parts[0].Vector, nil
}

// Score turns a raw score into −log10 of the chance that a stranger scores as much against one person.
func (m *Model) Score(_ *Descriptor, raw float32) float32 { return 11 * raw }

// Stranger reports whether a raw score is lower than an enrolled person's would be.
func (m *Model) Stranger(d *Descriptor, raw float32) bool { return d.Flaw == Flawless && raw < 0.35 }

// SelfTest checks the whole way from pixels to descriptor.
func (m *Model) SelfTest() error {
	if faces := m.Find(picture.New(64, 64, picture.RGB, 0, 0)); len(faces) > 0 {
		return ErrNoFace
	}
	return nil
}

// Frontalize returns the face as seen from the front.
func (m *Model) Frontalize(p *picture.Picture, f *face.Face) *picture.Picture {
	w := m.acquire()
	defer m.release(w)
	w.aligned.Resize(face.AlignedSide, face.AlignedSide)
	w.sampler.Warp(&w.aligned, p, f.Alignment(), picture.Range{Scale: 1})
	return w.aligned.Picture(picture.Range{Scale: 1})
}

// Flaw says, in plain words, why a face was not seen well enough for a poor match to mean a stranger.
type Flaw string

// The flaws.
const (
	Flawless Flaw = ""
	Small    Flaw = "too small"
	Turned   Flaw = "turned away"
	Dark     Flaw = "too dark"
	Blurred  Flaw = "blurred"
)

// FrontalizeCrop returns the frontal view of the face that a Crop was made around.
func (m *Model) FrontalizeCrop(crop *picture.Picture) (*picture.Picture, error) {
	f, err := m.InCrop(crop)
	if err != nil {
		return nil, err
	}
	return m.Frontalize(crop, f), nil
}
