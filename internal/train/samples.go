package train

import (
	"encoding/binary"

	"github.com/x448/float16"

	"edged/inference"
	"edged/inference/face"
	"edged/internal/picture"
)

// kind says how a sample was made from its photo.
type kind uint8

const (
	closeUp   kind = iota // the photo as it is
	filmed                // through a simulated camera, then detected and aligned again, so with real alignment errors
	rehearsed             // shrunk as at enrolment
)

// filmedCopies is how often each of a person's photos is filmed small. One more copy is filmed large, in poor conditions.
func filmedCopies(photos int) int { return min(max(80/photos, 3), 13) }

// sample is one pass of the embedder, in half the memory of its Features. Its fields are exported for the cache.
type sample struct {
	Photo      int
	Kind       kind
	Light      Light
	Detail     float32 // the size at which an ordinary camera shows as much
	Size, Turn float32
	Network    []byte // float16
	Flat       []uint8

	person         int
	patch, reduced []float32
	seenDetail     float32 // Detail, as a device would estimate it
}

func newSample(f inference.Features, photo int, k kind, light Light, detail float32) sample {
	s := sample{Photo: photo, Kind: k, Light: light, Detail: detail, Size: f.Size, Turn: f.Turn}
	s.Network, s.Flat = make([]byte, 0, 2*len(f.Network)), make([]uint8, len(f.Flat))
	for _, v := range f.Network {
		s.Network = binary.LittleEndian.AppendUint16(s.Network, float16.Fromfloat32(v).Bits())
	}
	for i, v := range f.Flat {
		s.Flat[i] = uint8(min(max(v+0.5, 0), 255))
	}
	return s
}

// network returns the first values of Features.Network.
func (s *sample) network(count int) []float32 {
	values := make([]float32, count)
	for i := range values {
		values[i] = float16.Frombits(binary.LittleEndian.Uint16(s.Network[2*i:])).Float32()
	}
	return values
}

func (s *sample) flat() []float32 {
	values := make([]float32, len(s.Flat))
	for i, v := range s.Flat {
		values[i] = float32(v)
	}
	return values
}

func (s *sample) features() inference.Features {
	return inference.Features{Network: s.network(networkLength), Flat: s.flat(), Size: s.Size, Turn: s.Turn}
}

// extract returns all samples of one person. Their first frontal photo also stands in for an enrolment photo.
func extract(networks *inference.Networks, who *person) (samples []sample, err error) {
	enrolled := false
	for photo, path := range who.photos {
		p, subject, err := openSubject(path, networks.Find)
		if err != nil {
			return nil, err
		}
		if subject == nil {
			continue
		}
		for _, f := range networks.ExtractTwice(p, subject) {
			samples = append(samples, newSample(f, photo, closeUp, Day, f.Size))
		}
		if !enrolled && subject.Turn() < frontalTurn {
			enrolled = true
			for _, size := range rehearsedSizes {
				for _, f := range networks.Rehearse(p, subject, size) {
					samples = append(samples, newSample(f, photo, rehearsed, Day, size))
				}
			}
		}
		copies, err := filmCopies(networks, who, photo, p, subject)
		if err != nil {
			return nil, err
		}
		samples = append(samples, copies...)
	}
	return samples, nil
}

var rehearsedSizes = [...]float32{16, 23, 32}

func filmCopies(networks *inference.Networks, who *person, photo int, p *picture.Picture, subject *face.Face) (samples []sample, err error) {
	random := who.random(byte(2 + photo))
	copies := filmedCopies(len(who.photos))
	for n := range copies + 1 {
		var c camera
		switch {
		case n == copies:
			c = drawCamera(random, 40, min(subject.Size(), 80), 0.8)
		case subject.Turn() >= face.TurnedFrom:
			c = drawCamera(random, 17, 56, 0.2)
		default:
			c = drawCamera(random, 13, 38, 0.2)
		}
		small, _, guess, err := c.film(p, subject, random)
		if err != nil {
			return nil, err
		}
		focused, ok := networks.Focus(small, guess)
		if !ok {
			continue
		}
		// On a device the search has usually seen the face too, and the surer of the two counts.
		focused.Score = max(focused.Score, 0.5)
		var found face.Face
		if networks.Inspect(&found, small, focused); found.Present() {
			samples = append(samples, newSample(networks.Extract(small, &found, n%2 == 1), photo, filmed, c.light, c.detail()))
		}
	}
	return samples, nil
}
