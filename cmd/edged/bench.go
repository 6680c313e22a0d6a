package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"edged/gallery"
	"edged/inference"
	"edged/internal/kernel"
)

type benchCmd struct {
	Time time.Duration `default:"800ms" help:"How long to repeat each stage."`
}

// stageTime is a line of `bench --json`.
type stageTime struct {
	Stage   string  `json:"stage"`
	MS      float64 `json:"ms"`
	Kernels string  `json:"kernels"`
}

func (c *benchCmd) Run(ctx context.Context, app *app) error {
	model, err := app.model(ctx, inference.Options{})
	if err != nil {
		return err
	}
	if !app.JSON {
		fmt.Fprintf(app.stdout, "Kernels: %s on %s. Median times on one core:\n\n", kernel.Name(), runtime.GOARCH)
	}
	ms := map[string]float64{}
	for _, stage := range append(model.Stages(), searchStage(model)) {
		runtime.GC()
		median := c.median(ctx, stage.Run)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		ms[stage.Name] = math.Round(median.Seconds()*1e6) / 1e3
		line := stageTime{stage.Name, ms[stage.Name], kernel.Name()}
		if err := app.printf(line, "  %-14s %9.3f ms", line.Stage, line.MS); err != nil {
			return err
		}
	}
	if !app.JSON {
		naming := ms["follow"] + ms["embedder"] + ms["lknr"] + ms["ccarbf"]
		fmt.Fprintf(app.stdout, "\nFrames a second to expect from one core at 640×480, before decoding:\n\n"+
			"  %7.1f while following a face that has its name\n"+
			"  %7.1f while naming a face\n"+
			"  %7.1f at worst with one face, when the whole picture moves too\n",
			1000/ms["follow"], 1000/naming, 1000/(naming+ms["search-vga"]))
	}
	return nil
}

// median times run, after once to warm up, at least three times.
func (c *benchCmd) median(ctx context.Context, run func()) time.Duration {
	const mostRuns = 10_000
	run()
	var times []time.Duration
	for start := time.Now(); len(times) < 3 || len(times) < mostRuns && time.Since(start) < c.Time && ctx.Err() == nil; {
		before := time.Now()
		run()
		times = append(times, time.Since(before))
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// searchStage matches a stranger who was seen in every view, the slowest case, against 10,000 people with random
// templates.
func searchStage(model *inference.Model) inference.Stage {
	const people = 10_000
	width, views := model.Width(), model.Views()
	random := rand.New(rand.NewPCG(1, 2))
	template := func() inference.Template {
		vector := make(inference.Template, width)
		for i := range vector {
			vector[i] = float32(random.NormFloat64() / math.Sqrt(float64(width)))
		}
		vector[width-1] = 1
		return slices.Repeat(vector, views) // a person's views are much alike
	}
	index := sync.OnceValue(func() *gallery.Index {
		ix := gallery.NewIndex(model, nil, true)
		for i := range people {
			ix = ix.With(gallery.Entry{Person: strconv.Itoa(i), Template: template()})
		}
		return ix
	})
	var face inference.Descriptor
	for view, vector := range slices.Collect(slices.Chunk(template(), width)) {
		face.Parts = append(face.Parts, inference.Part{View: inference.View(view), Vector: vector})
	}
	return inference.Stage{Name: "search-10k", Run: func() { index().Match(face, gallery.Normal) }}
}
