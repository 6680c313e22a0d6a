package train

import (
	"context"
	"fmt"
	"math"
	"slices"

	"edged/inference"
	"edged/inference/face"
	"edged/internal/photo"
	"edged/internal/picture"
)

// A portrait is a photo and the face that it is of. Its fields are exported for the cache.
type portrait struct {
	Photo     int // among the person's
	Face      face.Face
	Published [2]outputs // for the face and for its mirror image

	person  int
	picture *picture.Picture
}

// turnedBy returns the first count portraits whose faces are turned by least degrees or more, and less than most.
func turnedBy(portraits []*portrait, least, most float32, count int) []*portrait {
	kept := slices.DeleteFunc(slices.Clone(portraits), func(p *portrait) bool { return p.Face.Turn() < least || p.Face.Turn() >= most })
	return kept[:min(count, len(kept))]
}

// Larger photos are shrunk, since all are held in memory.
const largestPhoto = 640

// readPortraits fills in each person's portraits.
func (c *corpus) readPortraits(ctx context.Context, o Options, key []byte) error {
	networks, err := c.networks()
	if err != nil {
		return err
	}
	return o.forEach(ctx, "Finding faces", len(c.people), func(i int) (err error) {
		who, pictures := &c.people[i], make([]*picture.Picture, len(c.people[i].photos))
		for k, path := range who.photos {
			if pictures[k], err = photo.Open(ctx, path); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			if max(pictures[k].W, pictures[k].H) > largestPhoto {
				pictures[k] = pictures[k].Fit(largestPhoto)
			}
		}
		who.portraits, err = cached(o.Cache, slices.Concat(key, who.digest[:]), func() (portraits []*portrait, _ error) {
			for k, p := range pictures {
				if f := subjectOf(p, networks.Find(p)); f != nil {
					pair := networks.ExtractTwice(p, f, inference.Published)
					portraits = append(portraits, &portrait{Photo: k, Face: *f, Published: [2]outputs{outputsOf(pair[0]), outputsOf(pair[1])}})
				}
			}
			return portraits, nil
		})
		for _, p := range who.portraits {
			p.person, p.picture = i, pictures[p.Photo]
		}
		return err
	})
}

// subjectOf returns the face that is large and near the middle, or nil if none is large enough to stand for a close view.
func subjectOf(p *picture.Picture, faces []face.Face) (subject *face.Face) {
	best := math.Inf(-1)
	for i := range faces {
		f := &faces[i]
		centre := f.Box.Centre()
		merit := float64(f.Size()) - math.Hypot(float64(centre.X)-float64(p.W)/2, float64(centre.Y)-float64(p.H)/2)
		if f.Size() >= 1.25*face.RefinedBelow && merit > best {
			subject, best = f, merit
		}
	}
	return subject
}
