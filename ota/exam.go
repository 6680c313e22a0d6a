package ota

import (
	"context"
	"errors"
	"image"
	"slices"
	"strconv"

	"edged/gallery"
	"edged/inference"
	"edged/internal/event"
	"edged/internal/picture"
)

// A pack's self-test shows only that it runs as it did for its author. The exam
// is the check that a pack cannot bend: its pictures and pass marks are in the
// binary, and it works however few people the owner has enrolled.

// Example is one person of the exam.
type Example struct {
	Portrait *picture.Picture   // Frontal, to enrol.
	Others   []*picture.Picture // Other pictures of the same person.
}

// The pass marks; the first two are shares of the pictures. They stop a broken pack, and leave
// room for one that is merely tuned to other cameras.
const (
	leastNearest = 0.85
	leastNamed   = 0.5
	// Six people are too few to show a wrong name that would come once in a
	// hundred visits, but their scores as strangers show it coming. A score is
	// −log10 of a chance, so the best of five honest ones averages 1.
	highestStrangerScore = 2
)

const farFacePixels = 32

// marks count the outcomes of an exam. Each view is shown near and far, and
// each time once with its person enrolled and once as a stranger.
type marks struct {
	views    int
	nearest  int // The right person was the best match.
	named    int // And was named.
	unknown  int // As a stranger, they were called unknown.
	misnamed int // They were given another's name, in either role.

	disowned int // Enrolled, they were called unknown, or would have been with a score just short of a name.

	strangerScores float64 // The sum of the best scores as a stranger.
}

func sitExam(ctx context.Context, m *inference.Model, examples []Example) (result marks, err error) {
	defer refuseOnPanic(&err)
	if len(examples) < 2 {
		return marks{}, errors.New("the exam needs at least two example people")
	}
	entries := make([]gallery.Entry, len(examples))
	for i, example := range examples {
		entries[i].Person = strconv.Itoa(i)
		crop, err := m.Portrait(example.Portrait, 0)
		if err == nil {
			entries[i].Template, err = m.Template(crop)
		}
		if err != nil {
			return marks{}, refuse("the pack recognises badly: it cannot enrol a built-in person: %w", err)
		}
	}
	everyone := gallery.NewIndex(m, entries, true)
	for i, example := range examples {
		others := gallery.NewIndex(m, slices.Delete(slices.Clone(entries), i, i+1), true)
		for _, view := range example.Others {
			if err := ctx.Err(); err != nil {
				return marks{}, err
			}
			result.views += 2
			for _, d := range describeNearAndFar(m, view) {
				result.add(entries[i].Person, everyone.Match(d, gallery.Normal), others.Match(d, gallery.Normal))
				if d.Flaw == inference.Flawless && m.StrangerScore(&d) > gallery.Normal.Threshold(len(entries)) {
					result.disowned++
				}
			}
		}
	}
	return result, nil
}

// describeNearAndFar leaves out a distance at which the pack finds no face.
func describeNearAndFar(m *inference.Model, view *picture.Picture) []inference.Descriptor {
	faces := m.Find(view)
	if len(faces) == 0 {
		return nil
	}
	described := []inference.Descriptor{m.Describe(view, &faces[0])}
	scale := min(1, farFacePixels/faces[0].Size())
	far := view.Scaled(image.Rect(0, 0, view.W, view.H), max(1, int(scale*float32(view.W))), max(1, int(scale*float32(view.H))))
	if faces := m.Find(far); len(faces) > 0 {
		described = append(described, m.Describe(far, &faces[0]))
	}
	return described
}

func (k *marks) add(person string, enrolled, stranger gallery.Match) {
	right, named := enrolled.Person == person, enrolled.Decision == event.Known
	if right {
		k.nearest++
	}
	if right && named {
		k.named++
	}
	if enrolled.Decision == event.Unknown {
		k.disowned++
	}
	k.strangerScores += float64(stranger.Score)
	if stranger.Decision == event.Unknown {
		k.unknown++
	}
	if (named && !right) || stranger.Decision == event.Known {
		k.misnamed++
	}
}

func (k marks) verdict() error {
	share := func(count int) float64 { return float64(count) / float64(max(k.views, 1)) }
	const failed = "the pack recognises badly: in %d views of the built-in people it "
	switch {
	case k.misnamed > 0:
		return refuse(failed+"gave a wrong name %d times", k.views, k.misnamed)
	case share(k.nearest) < leastNearest:
		return refuse(failed+"ranked the right person first only %d times", k.views, k.nearest)
	case share(k.named) < leastNamed:
		return refuse(failed+"named the person only %d times", k.views, k.named)
	case k.strangerScores > highestStrangerScore*float64(k.views):
		return refuse(failed+"gave strangers a mean score of %.1f, so it would often name them", k.views, k.strangerScores/float64(k.views))
	case k.disowned > 0:
		return refuse(failed+"would call an enrolled person a stranger %d times", k.views, k.disowned)
	case k.unknown == 0:
		return refuse(failed+"never called a stranger unknown", k.views)
	}
	return nil
}
