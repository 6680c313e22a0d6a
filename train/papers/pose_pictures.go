package papers

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"math"

	"edged/inference/lknr"
	"edged/inference/subspace"
	"edged/internal/picture"
)

// pictureDims keeps the thousands of fits behind the PSNR table and the sheet quick.
const pictureDims = 24

// pairs are neutral three-quarter views with their frontal photos, warped, with levels from 0 to 255.
type pairs struct {
	views          []*sitting
	posed, frontal subspace.Samples
}

// plainPairs returns the training pairs and the probes of the first fold.
func (s *study) plainPairs(p *painter) (fitted, probes pairs) {
	t := s.training(0)
	paint := func(views []*sitting) pairs {
		views = filter(views, func(v *sitting) bool { return v.sitting == 0 })
		return pairs{views, stack(views, p.warp), stack(t.fronts(views), p.warp)}
	}
	return paint(t.turned), paint(s.probes(s.near, 0))
}

// psnrTable is the paper's first table. It uses the Gaussian kernel, because with a fractional
// degree R + λI is near singular for some small patches, which then swamp the picture.
func (s *study) psnrTable(ctx context.Context, report func(done, total int)) (Table, error) {
	patches, steps := []int{20, 40, 80}, []int{5, 10, 20, 40, 80}
	fitted, probes := s.plainPairs(s.newPainter(side))
	t := Table{Title: "London, virtual against true frontal view, by patch size and step: mean PSNR in dB"}
	for _, step := range steps {
		t.Columns = append(t.Columns, fmt.Sprint("Step ", step))
	}
	var err error
	t.Rows, err = collect(ctx, report, len(patches), func(i int) (Row, error) {
		row := Row{Name: fmt.Sprintf("Patch %d", patches[i])}
		densest, err := lknr.Fit(fitted.posed, fitted.frontal, regression{kind: lknr.Gaussian, patch: patches[i], step: steps[0], dims: pictureDims}.settings(side))
		if err != nil {
			return row, err
		}
		for _, step := range filter(steps, func(step int) bool { return step <= patches[i] }) {
			turn, err := applying(thinned(densest, step/steps[0]), false)
			if err != nil {
				return row, err
			}
			row.Values = append(row.Values, meanPSNR(turn(probes.posed), probes.frontal))
		}
		return row, nil
	})
	t.Rows = append(t.Rows, Row{"The warp alone", []float64{meanPSNR(probes.posed, probes.frontal)}})
	return t, err
}

// thinned returns the bank with a step that many times as long. Its patches are among those already fitted.
func thinned(dense *lknr.Bank, factor int) *lknr.Bank {
	thin := &lknr.Bank{Settings: dense.Settings}
	thin.Grid.Step *= factor
	across := (dense.Grid.Side-dense.Grid.Patch)/dense.Grid.Step + 1
	for i, patch := range dense.Patches {
		if i/across%factor == 0 && i%across%factor == 0 {
			thin.Patches = append(thin.Patches, patch)
		}
	}
	return thin
}

func meanPSNR(predicted, truth subspace.Samples) (mean float64) {
	differences := predicted.Minus(truth)
	for i := range differences.Len() {
		rootMeanSquare := float64(subspace.Normalise(differences.Row(i))) / math.Sqrt(float64(truth.Dim))
		mean += 20 * math.Log10(255/rootMeanSquare) / float64(truth.Len())
	}
	return mean
}

// sheet shows some held-out people: as seen, after the warp, through each regression, and from the front.
func (s *study) sheet(ctx context.Context, report func(done, total int)) (*picture.Picture, error) {
	const side, cell, heading, mostRows = 64, 128, 24, 8
	type panel struct {
		name  string
		faces subspace.Samples
	}
	regressions := []struct {
		name string
		regression
	}{
		{"Global linear", regression{kind: lknr.Linear, patch: paperSide, step: paperSide}},
		{"GKNR", regression{kind: lknr.Gaussian, patch: paperSide, step: paperSide}},
		{"LLR 80/20", regression{kind: lknr.Linear, patch: 80, step: 20}},
		{"LKNR 80/20", regression{kind: lknr.Gaussian, patch: 80, step: 20}},
		{"LKNR 40/20", regression{kind: lknr.Gaussian, patch: 40, step: 20}},
	}
	p := s.newPainter(side)
	fitted, probes := s.plainPairs(p)
	virtual, err := collect(ctx, report, len(regressions), func(i int) (panel, error) {
		r := regressions[i].regression
		r.dims = pictureDims
		turn, err := r.fit(fitted.posed, fitted.frontal)
		if err != nil {
			return panel{}, err
		}
		return panel{regressions[i].name, turn(probes.posed)}, nil
	})
	if err != nil {
		return nil, err
	}
	panels := append([]panel{{"As seen", stack(probes.views, p.align)}, {"Warped", probes.posed}}, virtual...)
	panels = append(panels, panel{"True front", probes.frontal})
	rows := min(mostRows, len(probes.views))
	canvas := picture.NewCanvas(len(panels)*cell, heading+rows*cell, color.White)
	for x, panel := range panels {
		canvas.Text(image.Pt(x*cell+4, 4), panel.name, heading-8, color.Black)
		for y := range rows {
			shown := picture.Floats{W: side, H: side, Pix: panel.faces.Row(y * len(probes.views) / rows)}
			canvas.Paste(image.Rect(0, 0, cell, cell).Add(image.Pt(x*cell, heading+y*cell)), shown.Picture(picture.Range{Scale: 1}))
		}
	}
	return canvas.Picture(), nil
}
