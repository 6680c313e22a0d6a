package train

import (
	"math"

	"edged/inference"
	"edged/inference/subspace"
	"edged/internal/kernel"
)

// An attempt is one held-out probe against all held-out enrolment photos.
type attempt struct {
	fair      bool // its embedder has not been tuned on the person
	light     Light
	source    int
	probe     inference.Descriptor
	genuine   float32   // against the probe's own person; NaN if that is not enrolled from another photo
	impostors []float32 // raw scores
}

func (t *attempt) enrolled() bool { return !math.IsNaN(float64(t.genuine)) }

// Public sets list some people twice. Two folders whose mean identities are this alike are taken for one person.
const twice = 0.55

// lineup is the held-out people, each enrolled from one photo.
type lineup struct {
	enrolled []*sample          // one of each enrolment photo
	views    []subspace.Samples // their templates' vectors
}

func newLineup(d inference.Describer, heldOut []*sample) *lineup {
	l := &lineup{views: make([]subspace.Samples, d.Views())}
	for _, own := range groupBy(heldOut, personOf) {
		template, photo := enrol(d, own)
		if photo == nil {
			continue
		}
		l.enrolled = append(l.enrolled, photo)
		for v := range l.views {
			l.views[v].Append(template[v*d.Width():][:d.Width()])
		}
	}
	return l
}

func (l *lineup) rawScores(parts []inference.Part) []float32 {
	raw, scores := make([]float32, len(l.enrolled)), make([]float32, len(l.enrolled))
	for _, part := range parts {
		kernel.MatVec(scores, l.views[part.View].Values, part.Vector)
		for i, v := range scores {
			raw[i] += v
		}
	}
	return raw
}

// runAttempts tries all photos of the held-out people. The copies of a photo that fall into one view make one probe,
// since on a device a face is always looked at more than once.
func (s *space) runAttempts(c *corpus, d inference.Describer, heldOut []*sample) (attempts []attempt) {
	l := newLineup(d, heldOut)
	for person, own := range groupBy(where(heldOut, func(x *sample) bool { return x.Kind == closeUp || x.Kind == filmed }), personOf) {
		strangers := make([]bool, len(l.enrolled))
		for i, e := range l.enrolled {
			strangers[i] = e.person != person && cosine(s.ofPerson[person], s.ofPerson[e.person]) < twice
		}
		looks := map[*sample]inference.Look{}
		own = where(own, func(x *sample) (suits bool) { looks[x], suits = x.look(d); return suits })
		for key, copies := range groupBy(own, func(x *sample) [3]int { return [3]int{x.Photo, int(looks[x].View), int(x.Light)} }) {
			var e inference.Evidence
			for _, x := range copies {
				e.Add(looks[x])
			}
			t := attempt{light: copies[0].Light, source: c.people[person].source, probe: d.Conclude(&e), genuine: float32(math.NaN())}
			t.fair = !taught(person) || copies[0].Embedder == inference.Published
			raw := l.rawScores(t.probe.Parts)
			t.impostors, t.probe.Parts = raw[:0], nil
			for i, e := range l.enrolled {
				if strangers[i] {
					t.impostors = append(t.impostors, raw[i])
				} else if e.person == person && e.Photo != key[0] {
					t.genuine = raw[i]
				}
			}
			attempts = append(attempts, t)
		}
	}
	return attempts
}

// enrol returns the template of the photo that was rehearsed, and one of its samples, or nil if there is none.
func enrol(d inference.Describer, own []*sample) (inference.Template, *sample) {
	rehearsals := where(own, func(x *sample) bool { return x.Kind == rehearsed })
	if len(rehearsals) == 0 {
		return nil, nil
	}
	pair := func(samples []*sample) [2]inference.Features {
		return [2]inference.Features{samples[0].features(), samples[1].features()}
	}
	near := where(own, func(x *sample) bool { return x.Kind == closeUp && x.Photo == rehearsals[0].Photo })
	return d.Enrol(pair(near), func(size float32) [2]inference.Features {
		// Another pack may ask for other sizes than were rehearsed.
		nearest := rehearsals
		for i := 0; i < len(rehearsals); i += 2 {
			if math.Abs(float64(rehearsals[i].Detail-size)) < math.Abs(float64(nearest[0].Detail-size)) {
				nearest = rehearsals[i:]
			}
		}
		return pair(nearest)
	}), rehearsals[0]
}

func cosine(a, b []float32) float64 {
	if a == nil || b == nil {
		return 0
	}
	return float64(kernel.Dot(a, b)) / math.Sqrt(float64(kernel.Dot(a, a)*kernel.Dot(b, b)))
}
