package train

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"edged/inference/face"
	"edged/inference/networks"
	"edged/inference/subspace"
)

// geometry is what alignment needs. Every feature depends on it, so it is fitted first.
type geometry struct {
	Refiner   [face.RefinerSteps]subspace.Samples
	MeanShape face.Shape
}

const (
	examplesPerPhoto = 4
	// A face turned less than this gives a frontal view, for the mean shape and as an enrolment photo.
	frontalTurn = 20
)

func fitGeometry(ctx context.Context, o Options, graphs networks.Graphs, people []person) (g geometry, err error) {
	faces, err := face.Load(graphs.Detector, graphs.Mesh, nil)
	if err != nil {
		return g, err
	}
	finders := sync.Pool{New: func() any { return faces.NewFinder() }}
	examples, shapes := make([][]face.Example, len(people)), make([]subspace.Samples, len(people))
	err = o.forEach(ctx, "Measuring faces", len(people), func(i int) (err error) {
		finder, _ := finders.Get().(*face.Finder)
		defer finders.Put(finder)
		examples[i], shapes[i], err = survey(finder, &people[i])
		return err
	})
	if err != nil {
		return g, err
	}
	all := subspace.Samples{Dim: 2 * face.ShapePoints}
	for _, s := range shapes {
		all.Values = append(all.Values, s.Values...)
	}
	if all.Len() == 0 {
		return g, fmt.Errorf("no photo shows a frontal face of %.0f px or more", 1.25*face.RefinedBelow)
	}
	g.MeanShape = face.ShapeOf(all.Centre())
	if g.Refiner, err = faces.NewFinder().FitRefiner(slices.Concat(examples...)); err != nil {
		return g, fmt.Errorf("fitting the landmark refiner, which needs frontal and turned faces: %w", err)
	}
	return g, nil
}

// survey returns small copies of a person's photos with their true landmarks, and the person's frontal shapes.
func survey(finder *face.Finder, who *person) (examples []face.Example, shapes subspace.Samples, err error) {
	random := who.random(1)
	for _, portrait := range who.portraits {
		p, subject := portrait.picture, &portrait.Face
		// Frontal photos are plenty; every other one will do.
		if subject.Turn() < frontalTurn && portrait.Photo%2 == 1 {
			continue
		}
		truths := map[bool]*face.Face{subject.Mirrored: subject, !subject.Mirrored: {}}
		finder.InspectAs(truths[!subject.Mirrored], p, subject.Detection, !subject.Mirrored)
		if subject.Turn() < frontalTurn {
			// Faces are mirrored to turn one way, so only both readings together average to a frontal shape.
			shapes.Append(truths[false].AlignedShape().Values())
			shapes.Append(truths[true].AlignedShape().Values())
		}
		for range examplesPerPhoto {
			smallest := float32(13)
			if subject.Turn() >= face.TurnedFrom {
				smallest = 16
			}
			small, toSmall, guess, err := drawCamera(random, smallest, face.RefinedBelow, 0.25).film(p, subject, random)
			if err != nil {
				return nil, shapes, err
			}
			if focused, ok := finder.Focus(small, guess); ok {
				e := face.Example{Picture: small, Yaw: subject.Yaw}
				finder.Inspect(&e.Face, small, focused)
				e.Shape = truths[e.Face.Mirrored].Shape.Moved(toSmall)
				examples = append(examples, e)
			}
		}
	}
	return examples, shapes, nil
}
