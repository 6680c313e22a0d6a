package papers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"

	"edged/inference/face"
	"edged/inference/subspace"
	"edged/internal/picture"
)

// London's people are probes in one fold each, and train the others.
const folds = 3

// farCopies is how often each London photo is filmed at 16 pixels. The first copy is the probe.
const farCopies = 3

// PoseOptions say what Pose works on.
type PoseOptions struct {
	// Dir holds the folders london and pointing04, or is the first of them.
	Dir string
	// Find finds faces as the product does, and Networks are its detector and mesh.
	Find     func(*picture.Picture) []face.Face
	Networks *face.Networks
	Progress Progress
}

// study is both data sets, ready for the experiments.
type study struct {
	networks  *face.Networks
	meanShape face.Shape
	// People below london are London's, and the others Pointing'04's.
	london, people int
	near, far      probeSet
	farTraining    []*sitting
	frontals       map[frontalKey]*sitting
}

// probeSet is the photos at one size. A shot in which no face was found has no view, and counts as a miss.
type probeSet struct {
	shots []*shot
	views []*sitting
}

type frontalKey struct {
	person, sitting int
	mirrored        bool
}

// Pose names turned faces against one frontal photo each. It also returns a sheet of virtual frontal views.
func Pose(ctx context.Context, o PoseOptions) ([]Table, *picture.Picture, error) {
	s, err := loadStudy(ctx, o)
	if err != nil {
		return nil, nil, err
	}
	return s.run(ctx, poseMethods(), o.Progress)
}

func (s *study) run(ctx context.Context, methods []poseMethod, progress Progress) ([]Table, *picture.Picture, error) {
	near, err := s.compare(ctx, methods, s.near, progress("Fitting LKNR"))
	if err != nil {
		return nil, nil, err
	}
	far, err := s.compare(ctx, farMethods(), s.far, progress("Fitting CCA-RBF"))
	if err != nil {
		return nil, nil, err
	}
	psnr, err := s.psnrTable(ctx, progress("Measuring PSNR"))
	if err != nil {
		return nil, nil, err
	}
	sheet, err := s.sheet(ctx, progress("Drawing"))
	return slices.Concat(s.tables(near, "close probes"), s.tables(far, "16 px probes"), []Table{psnr}), sheet, err
}

func loadStudy(ctx context.Context, o PoseOptions) (*study, error) {
	dir := o.Dir
	if filepath.Base(dir) == "london" {
		dir = filepath.Join(dir, "..")
	}
	london, londoners, err := listShots(filepath.Join(dir, "london"), 0, 2*folds, londonShots)
	pointing, others, otherErr := listShots(filepath.Join(dir, "pointing04"), londoners, 2, pointingShots)
	if err = cmp.Or(err, otherErr); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; the folder must hold london and pointing04, laid out as docs/papers.md says", err)
	} else if err != nil {
		return nil, err
	}
	s := &study{networks: o.Networks, london: londoners, people: londoners + others, frontals: map[frontalKey]*sitting{}}
	s.near.shots = slices.Concat(london, pointing)
	far, err := collect(ctx, o.Progress("Finding faces"), len(s.near.shots), func(i int) ([]*shot, error) {
		return s.openAndFilm(ctx, s.near.shots[i], o.Find, rand.New(rand.NewPCG(uint64(i), 3)))
	})
	if err != nil {
		return nil, err
	}
	s.meanShape = meanFrontalShape(london)
	s.near.views = s.views(s.near.shots)
	for _, v := range s.near.views {
		if v.angle == frontal {
			s.frontals[frontalKey{v.person, v.sitting, v.face.Mirrored}] = v
		}
	}
	for _, copies := range far {
		s.far.shots = append(s.far.shots, copies[0])
	}
	s.far.views, s.farTraining = s.views(s.far.shots), s.views(slices.Concat(far[:len(london)]...))
	return s, nil
}

// openAndFilm returns the shot's copies from afar.
func (s *study) openAndFilm(ctx context.Context, near *shot, find finder, random *rand.Rand) ([]*shot, error) {
	err := near.open(ctx, find, s.networks)
	copies := make([]*shot, 1, farCopies)
	if near.person < s.london {
		copies = copies[:farCopies]
	}
	for i := 0; i < len(copies) && err == nil; i++ {
		copies[i], err = near.fromAfar(find, random)
	}
	return copies, err
}

func meanFrontalShape(shots []*shot) face.Shape {
	var shapes subspace.Samples
	for _, s := range shots {
		for i := 0; s.angle == frontal && i < len(s.readings); i++ {
			shapes.Append(s.readings[i].AlignedShape().Values())
		}
	}
	var mean []float32
	for _, v := range shapes.Mean() {
		mean = append(mean, float32(v))
	}
	return face.ShapeOf(mean)
}

// foldOf is the fold in which a person is a probe. Pointing'04 has the last to itself, which all of London trains.
func (s *study) foldOf(person int) int {
	if person >= s.london {
		return folds
	}
	return person % folds
}

// training is the views of London's people outside one fold.
type training struct {
	study                *study
	frontal, turned, far []*sitting
	// farBank is fitted once, for the methods that share it.
	farBank func() (farBank, error)
}

func (s *study) training(fold int) *training {
	pick := func(views []*sitting, keep func(*sitting) bool) []*sitting {
		return filter(views, func(v *sitting) bool { return v.person < s.london && s.foldOf(v.person) != fold && keep(v) })
	}
	t := &training{
		study:   s,
		frontal: pick(s.near.views, func(v *sitting) bool { return v.angle == frontal }),
		turned:  pick(s.near.views, func(v *sitting) bool { return v.angle != frontal }),
		far:     pick(s.farTraining, func(*sitting) bool { return true }),
	}
	t.farBank = sync.OnceValues(t.fitFarBank)
	return t
}

func (s *study) probes(set probeSet, fold int) []*sitting {
	return filter(set.views, func(v *sitting) bool { return s.foldOf(v.person) == fold && v.angle != frontal })
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// fronts returns, for each view, the frontal photo of the same sitting, mirrored if the view is.
func (t *training) fronts(views []*sitting) []*sitting {
	fronts := make([]*sitting, len(views))
	for i, v := range views {
		fronts[i] = t.study.frontals[frontalKey{v.person, v.sitting, v.face.Mirrored}]
	}
	return fronts
}

// galleryFor is London's neutral frontal photos, or for Pointing'04 the frontal photos of the other day.
// The key's person is the first in the gallery.
func (s *study) galleryFor(probe *sitting) (first frontalKey, end int) {
	if probe.person < s.london {
		return frontalKey{0, 0, probe.face.Mirrored}, s.london
	}
	return frontalKey{s.london, 1 - probe.sitting, probe.face.Mirrored}, s.people
}

// named returns the probes that a recogniser names rightly.
func (s *study) named(r recogniser, probes []*sitting) (right []*shot) {
	if len(probes) == 0 {
		return nil
	}
	features, galleries := directions(r.probes(probes)), map[frontalKey]subspace.Samples{}
	for i, probe := range probes {
		first, end := s.galleryFor(probe)
		if _, made := galleries[first]; !made {
			var enrolled []*sitting
			for key := first; key.person < end; key.person++ {
				enrolled = append(enrolled, s.frontals[key])
			}
			galleries[first] = directions(r.gallery(enrolled))
		}
		if first.person+nearest(features.Pick([]int{i}), galleries[first])[0] == probe.person {
			right = append(right, probe.shot)
		}
	}
	return right
}

// comparison is which of a set's shots each method named rightly.
type comparison struct {
	methods []poseMethod
	shots   []*shot
	right   [][]*shot
}

func (s *study) compare(ctx context.Context, methods []poseMethod, set probeSet, report func(done, total int)) (comparison, error) {
	const runs = folds + 1
	var trainings [runs]*training
	for fold := range trainings {
		trainings[fold] = s.training(fold)
	}
	right, err := collect(ctx, report, len(methods)*runs, func(job int) ([]*shot, error) {
		m, fold := methods[job%len(methods)], job/len(methods)
		r, err := m.fit(trainings[fold])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
		return s.named(r, s.probes(set, fold)), nil
	})
	c := comparison{methods: methods, shots: set.shots, right: make([][]*shot, len(methods))}
	for job, shots := range right {
		c.right[job%len(methods)] = append(c.right[job%len(methods)], shots...)
	}
	return c, err
}

// column picks the probes that one figure is about.
type column struct {
	name string
	has  func(*shot) bool
}

func (s *study) tables(c comparison, probes string) []Table {
	inLondon := func(name string, has func(*shot) bool) column {
		return column{name, func(p *shot) bool { return p.person < s.london && p.angle == threeQuarter && has(p) }}
	}
	pointingAt := func(angle int) column {
		return column{fmt.Sprint(angle, "°"), func(p *shot) bool { return p.person >= s.london && p.angle == angle }}
	}
	return []Table{
		c.table(fmt.Sprintf("London, three-quarter views, %s, against %d neutral frontal photos: rank-1 %%", probes, s.london),
			inLondon("Neutral", func(p *shot) bool { return p.sitting == 0 }),
			inLondon("Smiling", func(p *shot) bool { return p.sitting == 1 }),
			inLondon("All", func(*shot) bool { return true }),
			inLondon("First fold", func(p *shot) bool { return s.foldOf(p.person) == 0 })),
		c.table(fmt.Sprintf("Pointing'04, %s, against %d frontal photos of the other day: rank-1 %%", probes, s.people-s.london),
			pointingAt(15), pointingAt(30), pointingAt(45)),
	}
}

func (c comparison) table(title string, columns ...column) Table {
	t := Table{Title: title}
	for _, col := range columns {
		t.Columns = append(t.Columns, col.name)
	}
	for i, m := range c.methods {
		row := Row{Name: m.name}
		for _, col := range columns {
			row.Values = append(row.Values, tally{len(filter(c.right[i], col.has)), len(filter(c.shots, col.has))}.percent())
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
