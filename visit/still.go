package visit

import (
	"sync"

	"edged/gallery"
	"edged/inference"
	"edged/inference/face"
	"edged/internal/event"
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
	faces := ix.Model().Find(p)
	sightings := make([]Sighting, len(faces))
	var group sync.WaitGroup
	for i := range faces {
		group.Go(func() { sightings[i] = identifyFace(ix, p, &faces[i], s) })
	}
	group.Wait()
	return sightings
}

// identifyFace also looks at the mirror image, unless the first look is too far from the threshold for that to matter.
func identifyFace(ix *gallery.Index, p *picture.Picture, f *face.Face, s gallery.Strictness) (sighting Sighting) {
	const ampleSpare = 1.5
	var e inference.Evidence
	for _, flipped := range [...]bool{false, true} {
		e.Add(ix.Model().Look(p, f, flipped))
		d := ix.Model().Conclude(&e)
		m := ix.Match(d, s)
		sighting = Sighting{f.Box, f.Yaw, m, reason(m, d.Flaw)}
		if m.Decision == event.Known && m.Spare >= ampleSpare || m.Score < hopeless {
			break
		}
	}
	return sighting
}

func reason(m gallery.Match, flaw inference.Flaw) string {
	if m.Decision != event.Unclear {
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
