package train

import (
	"errors"
	"math/rand/v2"

	"edged/inference"
	"edged/inference/face"
	"edged/inference/subspace"
	"edged/internal/kernel"
	"edged/internal/picture"
)

// The mix of lessons.
const (
	turnedShare  = 0.17
	splicedShare = 0.55 // of the frontal faces
	largeShare   = 0.08

	// A few studio sitters have dozens of photos in each pose.
	mostFrontalLessons, mostTurnedLessons = 8, 12
)

// taught reports whether the embedder is tuned on a person. The others show how it does on strangers to it.
func taught(person int) bool { return person/folds%6 != 0 }

// A lesson is a hard face, and what the published embedder makes of the same face from close by.
type lesson struct {
	input      picture.Floats
	identity   []float32
	featureMap []float32
	turned     bool
}

// teacher makes lessons. It is safe for concurrent use.
type teacher struct {
	*identities
	networks                  inference.Extractor
	wiring                    inference.Wiring
	frontal, turned, straight []*portrait
}

func newTeacher(c *corpus) (*teacher, error) {
	networks, err := c.networks()
	if err != nil {
		return nil, err
	}
	t := &teacher{identities: c.identities, networks: networks, wiring: c.fittings.Wiring}
	for i, who := range c.people {
		if taught(i) && c.frontal[i] > 0 {
			t.frontal = append(t.frontal, turnedBy(who.portraits, 0, face.TurnedFrom, mostFrontalLessons)...)
			t.turned = append(t.turned, turnedBy(who.portraits, face.TurnedFrom, 180, mostTurnedLessons)...)
		}
	}
	if t.straight = turnedBy(t.frontal, 0, frontalTurn, len(t.frontal)); len(t.straight) == 0 || len(t.turned) == 0 {
		return nil, errors.New("tuning the embedder needs people with both a frontal and a turned photo")
	}
	return t, nil
}

func anyOf(portraits []*portrait, random *rand.Rand) *portrait {
	return portraits[random.IntN(len(portraits))]
}

// draw makes a lesson, or returns nil if the face was not found again after filming.
func (t *teacher) draw(random *rand.Rand) (*lesson, error) {
	l := &lesson{turned: random.Float64() < turnedShare}
	spliced := !l.turned && random.Float64() < splicedShare
	c, source := drawCamera(random, 14, 48, 0.15), anyOf(t.frontal, random)
	if random.Float64() < largeShare {
		c = drawCamera(random, 40, 80, 0.8)
	}
	p, subject := source.picture, &source.Face
	switch {
	case l.turned:
		c, source = drawCamera(random, 20, 90, 0.15), anyOf(t.turned, random)
		p, subject = anySheet(source, random).photo(random)
	case spliced:
		source = anyOf(t.straight, random)
		p, subject = splice(source, t.somebodyLike(source, random), random).photo(random)
	}

	small, found, err := c.watch(t.networks, p, subject, random)
	if found == nil {
		return nil, err
	}
	flipped := random.IntN(2) == 1
	t.wiring.Align(&l.input, &picture.Sampler{}, small, found, flipped)
	// The feature map is that of the close face, seen the same way round.
	flipped = flipped != (found.Mirrored != subject.Mirrored)
	l.identity = t.target(source.person, source.Photo, l.turned)
	switch {
	case spliced:
		closeBy := t.networks.Extract(p, subject, inference.Published, flipped)
		l.identity, l.featureMap = closeBy.Embedding, closeBy.Map
	case flipped:
		l.featureMap = source.Published[1].Map.floats()
	default:
		l.featureMap = source.Published[0].Map.floats()
	}
	subspace.Normalise(l.identity)
	return l, nil
}

// somebodyLike picks the likest of a few, so that a spliced face is one that could exist.
func (t *teacher) somebodyLike(p *portrait, random *rand.Rand) (likest *portrait) {
	const candidates = 4
	var best float32
	for range candidates {
		other := anyOf(t.straight, random)
		if likeness := kernel.Dot(t.ofPerson[p.person], t.ofPerson[other.person]); likest == nil || likeness > best {
			likest, best = other, likeness
		}
	}
	return likest
}
