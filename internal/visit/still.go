package visit

import (
	"sync"

	"edged/gallery"
	"edged/inference"
	"edged/inference/face"
	"edged/internal/picture"
)

// Sighting is a face in view and what is known of it.
type Sighting struct {
	Box    face.Box
	Yaw    float32
	Match  gallery.Match
	Reason string // why it is unclear, in plain words
}

// Identify decides on each face of a still, the surest detection first.
func Identify(ix *gallery.Index, p *picture.Picture, s gallery.Strictness) []Sighting {
	model := ix.Model()
	faces := model.Find(p)
	sightings := make([]Sighting, len(faces))
	var group sync.WaitGroup
	for i := range faces {
		group.Go(func() {
			f := &faces[i]
			d := model.Describe(p, f)
			match := ix.Match(d, s)
			sightings[i] = Sighting{f.Box, f.Yaw, match, reason(match, d.Flaw)}
		})
	}
	group.Wait()
	return sightings
}

func reason(m gallery.Match, flaw inference.Flaw) string {
	if m.Decision != gallery.Unclear {
		return ""
	}
	switch m.Doubt {
	case gallery.NobodyEnrolled:
		return "nobody is enrolled yet"
	case gallery.Incomplete:
		return "the gallery is damaged or being rebuilt"
	case gallery.TwoCandidates:
		return "looks like two enrolled people"
	case gallery.CounterExample:
		return "looks like a face marked as not this person"
	case gallery.WeakMatch:
	}
	if flaw != inference.Flawless {
		return string(flaw)
	}
	return "not enough like anyone to be sure"
}
