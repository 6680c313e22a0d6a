package train

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"edged/capture"
	"edged/inference/face"
	"edged/internal/picture"
)

// More photos of one person would let them outweigh the others.
const mostPhotos = 44

// person is one folder of photos.
type person struct {
	photos []string
	digest [sha256.Size]byte // of the photos' content and the seed: all that their samples depend on
	free   bool              // the terms allow their pixels in a pack
	source int               // which of the given folders they are in
}

func listPeople(o Options) ([]person, error) {
	var people []person
	for source, folder := range o.allFolders() {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		before := len(people)
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			if info, err := os.Stat(path); err != nil || !info.IsDir() || strings.HasPrefix(entry.Name(), ".") {
				continue
			}
			p, err := readPerson(path, o.Seed)
			if err != nil {
				return nil, err
			}
			if p.free, p.source = source < len(o.Free), source; len(p.photos) > 0 {
				people = append(people, p)
			}
		}
		if len(people) == before {
			return nil, fmt.Errorf("%s holds no people: it needs a folder of photos for each person", folder)
		}
	}
	return people, nil
}

func readPerson(folder string, seed uint64) (p person, err error) {
	all, err := capture.ListPhotos(folder)
	if err != nil {
		return p, err
	}
	hash := sha256.New()
	hash.Write(binary.LittleEndian.AppendUint64(nil, seed))
	kept := min(len(all), mostPhotos)
	for i := range kept {
		path := all[i*len(all)/kept]
		content, err := os.ReadFile(path)
		if err != nil {
			return p, err
		}
		hash.Write(content)
		p.photos = append(p.photos, path)
	}
	hash.Sum(p.digest[:0])
	return p, nil
}

// random returns a generator that depends on this person alone, so the order of work does not change the result.
func (p *person) random(purpose byte) *rand.Rand {
	seed := p.digest
	seed[0] ^= purpose
	return rand.New(rand.NewChaCha8(seed))
}

// openSubject opens a photo and finds the face that it is of: the one that is large and near the middle.
// The face is nil if there is none large enough to stand for a close view.
func openSubject(path string, find func(*picture.Picture) []face.Face) (*picture.Picture, *face.Face, error) {
	p, err := capture.OpenPhoto(path)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	var subject *face.Face
	best, faces := math.Inf(-1), find(p)
	for i := range faces {
		f := &faces[i]
		centre := f.Box.Centre()
		merit := float64(f.Size()) - math.Hypot(float64(centre.X)-float64(p.W)/2, float64(centre.Y)-float64(p.H)/2)
		if f.Size() >= 1.25*face.RefinedBelow && merit > best {
			subject, best = f, merit
		}
	}
	return p, subject, nil
}

// forEach runs count jobs on all cores and reports their progress.
func (o Options) forEach(ctx context.Context, label string, count int, job func(i int) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	report := o.Progress(label)
	var done atomic.Int64
	for i := 0; i < count && inner.Err() == nil; i++ {
		group.Go(func() error {
			defer func() { report(int(done.Add(1)), count) }()
			return job(i)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
