package inference

import "slices"

const (
	// Looks of one view share most of their error, so no more than this many add to the view's weight.
	fullLooks = 3
	// Beyond this many, older looks fade, so that somebody who uncovers their face can still be named.
	rememberedLooks = 48
	// One stranger in thirty scores this much against any one photo.
	nothingAlike = 1.5
	// FullDetail is the size at which a face has all the detail that the embedder can use.
	FullDetail = 64
)

// Evidence sums looks at one person. The zero value holds none.
type Evidence struct {
	Looks, ClearLooks int

	views []viewEvidence
}

type viewEvidence struct {
	view   View
	flaw   Flaw // the mildest, if any look was clear
	weight float32
	worth  float32
	looks  int
	mean   []float32
}

// Add takes in one more look.
func (e *Evidence) Add(l Look) {
	i := slices.IndexFunc(e.views, func(v viewEvidence) bool { return v.view == l.View })
	if i < 0 {
		i, e.views = len(e.views), append(e.views, viewEvidence{view: l.View, flaw: l.Flaw, mean: make([]float32, len(l.vector))})
	}
	v := &e.views[i]
	v.looks, v.weight = v.looks+1, max(v.weight, l.Weight)
	// Within a view, the larger and sharper looks count for more.
	sharpness := min(l.detail, FullDetail) * min(l.size, 1.5*FullDetail)
	worth := sharpness * sharpness
	if v.looks > rememberedLooks {
		v.worth *= 1 - 1.0/rememberedLooks
	}
	v.worth += worth
	share := worth / v.worth
	for k, value := range l.vector {
		v.mean[k] += share * (value - v.mean[k])
	}
	if l.Flaw == Flawless || !v.flaw.Clear() {
		v.flaw = l.Flaw
	}
	e.Looks++
	if l.Flaw.Clear() {
		e.ClearLooks++
	}
}

// say is the view's share in a decision, before normalising. A worse view mostly shows part of what a better one does,
// and its lower score is no evidence against a name, so its say falls steeply.
func (v *viewEvidence) say() float32 {
	return v.weight * v.weight * v.weight * float32(2+min(v.looks, fullLooks))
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
	View  View // the one that has most say
	Flaw  Flaw
	Unfit Flaw // why the face should not be enrolled; set only with its template
}

// Conclude returns the descriptor of all the looks so far, of which there must be one. Its score is a weighted mean
// of the views' scores, never a sum: good looks that do not match count against a name.
func (d *Scorer) Conclude(e *Evidence) Descriptor {
	leading := &e.views[0]
	for i := range e.views {
		if e.views[i].say() > leading.say() {
			leading = &e.views[i]
		}
	}
	// A view with next to no say is not worth a pass over the gallery.
	least, total := leading.say()/6, float32(0)
	for i := range e.views {
		if say := e.views[i].say(); say >= least {
			total += say
		}
	}
	descriptor := Descriptor{View: leading.view, Flaw: leading.flaw}
	leadingSlope, leadingOffset := d.views[leading.view].calibration.line()
	for i := range e.views {
		seen := &e.views[i]
		if seen.say() < least {
			continue
		}
		v, vector := &d.views[seen.view], append(make([]float32, 0, d.Width()), seen.mean...)
		vector = append(vector, 1, -v.finish(vector, d.identityLength))
		// Into the leading view's raw units.
		slope, offset := v.calibration.line()
		vector[len(vector)-1] += (offset - leadingOffset) / slope
		for k := range vector {
			vector[k] *= seen.say() / total * slope / leadingSlope
		}
		descriptor.Parts = append(descriptor.Parts, Part{seen.view, vector})
	}
	return descriptor
}

// Score turns a raw score into −log10 of the chance that a stranger scores as much against one enrolled photo.
func (d *Scorer) Score(of *Descriptor, raw float32) float32 {
	return max(d.views[of.View].calibration.Of(raw), 0)
}

// StrangerScore is the score under which a clear face of this view is called a stranger's.
func (d *Scorer) StrangerScore(of *Descriptor) float32 {
	return d.Score(of, d.views[of.View].calibration.Stranger)
}

// Stranger reports whether a face was clearly seen and its best raw score is lower than an enrolled person's would be.
func (d *Scorer) Stranger(of *Descriptor, raw float32) bool {
	if of.Flaw == HalfTurned {
		return d.Score(of, raw) < nothingAlike
	}
	return of.Flaw == Flawless && raw < d.views[of.View].calibration.Stranger
}
