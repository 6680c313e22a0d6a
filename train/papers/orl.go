package papers

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"edged/internal/photo"
	"edged/internal/picture"
)

const (
	highSide, lowSide = 32, 8
	// The table by photos has usualDims dimensions, and the table by dimensions has usualPhotos photos.
	usualPhotos, usualDims = 5, 50
)

// orlSetting is one column of either table.
type orlSetting struct{ photos, dims int }

// orlPhoto is one photo at high resolution, with levels from 0 to 1.
type orlPhoto struct {
	person int
	high   *picture.Floats
	copies []orlPair // itself, its mirror image, then distorted copies
}

// ORL names 8×8 probes against a gallery of 32×32 photos. dir holds a folder of at least 8 photos for each person.
func ORL(ctx context.Context, dir string, splits int, progress Progress) ([]Table, error) {
	photoCounts, dims := []int{2, 3, 5, 7}, []int{20, 30, 40, 50}
	people, err := loadORL(ctx, dir, slices.Max(photoCounts)+1)
	if err != nil {
		return nil, err
	}
	outcomes, err := collect(ctx, progress("Fitting"), splits*len(photoCounts), func(job int) (map[orlSetting][][]bool, error) {
		photos, tried := photoCounts[job%len(photoCounts)], []int{usualDims}
		if photos == usualPhotos {
			tried = dims
		}
		return newORLSplit(people, photos, uint64(job/len(photoCounts))).run(tried)
	})
	if err != nil {
		return nil, err
	}
	percent := func(method int, s orlSetting, laterHalf bool) float64 {
		var t tally
		for _, outcome := range outcomes {
			if byMethod, found := outcome[s]; found {
				right := byMethod[method]
				if laterHalf { // Probes are in order of person.
					right = right[len(right)/2:]
				}
				for _, r := range right {
					t.count(r)
				}
			}
		}
		return t.percent()
	}
	table := func(by, unit string, values []int, setting func(int) orlSetting) Table {
		t := Table{Title: fmt.Sprintf("ORL, 8×8 against 32×32, by %s: rank-1 %%, mean of %d splits", by, splits)}
		methods := orlMethods()
		for _, m := range methods {
			t.Rows = append(t.Rows, Row{Name: m.name})
		}
		t.Rows = append(t.Rows, Row{Name: "Our best, people not used for settings"})
		for _, v := range values {
			t.Columns = append(t.Columns, fmt.Sprint(v, unit))
			for i := range t.Rows {
				t.Rows[i].Values = append(t.Rows[i].Values, percent(min(i, len(methods)-1), setting(v), i == len(methods)))
			}
		}
		return t
	}
	byPhotos := table(fmt.Sprintf("training photos, at %d dimensions", usualDims), " photos", photoCounts, func(n int) orlSetting { return orlSetting{n, usualDims} })
	byDims := table(fmt.Sprintf("dimensions, at %d training photos", usualPhotos), " dims", dims, func(n int) orlSetting { return orlSetting{usualPhotos, n} })
	byPhotos.Rows = append(byPhotos.Rows, Row{"The paper's figures (two splits)", []float64{92.28, 93.93, 95.50, 96.87}})
	byDims.Rows = append(byDims.Rows, Row{"The paper's figures (two splits)", []float64{90.25, 91.50, 91.50, 92.50}})
	return []Table{byPhotos, byDims}, nil
}

func loadORL(ctx context.Context, dir string, leastPhotos int) ([][]*orlPhoto, error) {
	folders, err := personFolders(dir)
	if err != nil {
		return nil, err
	}
	if len(folders) < 2 {
		return nil, fmt.Errorf("%s is not the ORL set: it needs a folder of photos for each person", dir)
	}
	people := make([][]*orlPhoto, len(folders))
	for person, folder := range folders {
		paths, err := photo.List(folder)
		if err != nil {
			return nil, err
		}
		if len(paths) < leastPhotos {
			return nil, fmt.Errorf("%s has %d photos, and the experiment needs %d of each person", folder, len(paths), leastPhotos)
		}
		for i, path := range paths {
			p, err := photo.Open(ctx, path)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			photo := &orlPhoto{person: person, high: &picture.Floats{}}
			photo.high.Resize(highSide, highSide)
			new(picture.Sampler).Warp(photo.high, p, picture.Affine{A: float32(p.W) / highSide, E: float32(p.H) / highSide}, picture.Range{Scale: 1.0 / 255})
			photo.copies = distortedCopies(photo.high, rand.New(rand.NewPCG(uint64(person), uint64(i))))
			people[person] = append(people[person], photo)
		}
	}
	return people, nil
}

// shrink returns the means of 4×4 blocks of a 32×32 plane.
func shrink(high []float32) []float32 {
	const factor = highSide / lowSide
	low := make([]float32, lowSide*lowSide)
	for i, v := range high {
		low[i/highSide/factor*lowSide+i%highSide/factor] += v / (factor * factor)
	}
	return low
}

// orlSplit is one random choice of training photos, which are also the gallery. The rest are probes.
type orlSplit struct {
	training, probes []*orlPhoto
	photos           int // of each person
}

func newORLSplit(people [][]*orlPhoto, photos int, seed uint64) orlSplit {
	random, s := rand.New(rand.NewPCG(seed, 1)), orlSplit{photos: photos}
	for _, own := range people {
		for rank, i := range random.Perm(len(own)) {
			if rank < photos {
				s.training = append(s.training, own[i])
			} else {
				s.probes = append(s.probes, own[i])
			}
		}
	}
	return s
}

// run tells, for each number of dimensions, method and probe, whether it was named rightly.
func (s orlSplit) run(dims []int) (map[orlSetting][][]bool, error) {
	outcome := map[orlSetting][][]bool{}
	for _, m := range orlMethods() {
		name, err := m.prepare(s)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
		for _, d := range dims {
			named, err := name(d)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", m.name, err)
			}
			right := make([]bool, len(named))
			for i, person := range named {
				right[i] = person == s.probes[i].person
			}
			setting := orlSetting{s.photos, d}
			outcome[setting] = append(outcome[setting], right)
		}
	}
	return outcome, nil
}
