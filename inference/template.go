package inference

import "edged/internal/kernel"

// Template is what the gallery keeps of one photo: a vector for each view.
type Template []float32

// Enrol makes a template from a close face and its mirror image. It calls rehearse once for each size that it also
// wants them at: a far probe is compared with what the photo itself looks like from that far.
func (d Describer) Enrol(near [2]Features, rehearse func(size float32) [2]Features) Template {
	n, width := d.identityLength, d.Width()
	identity, estimate, measured := make([]float32, n), make([]float32, n), make([]float32, n)
	for _, f := range near {
		d.identity.Apply(estimate, f.Embedding)
		addScaled(identity, estimate, 1)
	}
	var penalty float32
	if d.qualityOf(near[0]).masked {
		penalty = d.coveredPenalty // masks are all alike
	}
	template, seenAt := make(Template, len(d.views)*width), map[float32][2]Features{}
	for i := range d.views {
		v, vector := &d.views[i], template[i*width:][:width]
		fromAfar, flat := make([]float32, n), near[0].Flat
		for k, size := range v.rehearsed {
			if _, ok := seenAt[size]; !ok {
				seenAt[size] = rehearse(size)
			}
			if k == 0 {
				flat = seenAt[size][0].Flat
			}
			for _, f := range seenAt[size] {
				v.estimate(estimate, f)
				addScaled(fromAfar, estimate, 1)
			}
		}
		v.metric.Apply(measured, identity)
		addAtLength(vector, measured, 1)
		if len(v.rehearsed) > 0 {
			v.metric.Apply(measured, fromAfar)
			addAtLength(vector, measured, v.fromAfar)
		}
		if v.fisher != nil {
			v.fisher.Apply(vector[n:width-2], NewPatch(flat, false).Values)
		}
		vector[width-2], vector[width-1] = -v.finish(vector[:width-2], n)-penalty, 1
	}
	return template
}

// Raw returns a face's raw score against the template.
func (t Template) Raw(d *Descriptor) (raw float32) {
	for _, p := range d.Parts {
		raw += kernel.Dot(p.Vector, t[int(p.View)*len(p.Vector):][:len(p.Vector)])
	}
	return raw
}
