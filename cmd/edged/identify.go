package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"edged/console/api"
	"edged/daemon/service"
	"edged/gallery"
	"edged/inference"
	"edged/internal/parallel"
)

// ablation is the flag that leaves a method out, to measure what it adds.
type ablation struct {
	Without []string `enum:"lknr,ccarbf" placeholder:"lknr|ccarbf" help:"Leave a method out, to measure what it adds."`
}

func (a ablation) options() inference.Options {
	return inference.Options{WithoutLKNR: slices.Contains(a.Without, "lknr"), WithoutCCARBF: slices.Contains(a.Without, "ccarbf")}
}

type identifyCmd struct {
	Images   []string `arg:"" name:"image" help:"Photos, or folders of them."`
	Annotate string   `placeholder:"DIR" help:"Save a copy of each photo with its faces marked."`
	ablation
}

// identified is one line of the output.
type identified struct {
	File  string     `json:"file"`
	Faces []api.Face `json:"faces"`
	Error string     `json:"error,omitempty"`

	err error
}

type identifier interface {
	Identify(ctx context.Context, photo io.Reader) ([]api.Face, error)
}

func (c *identifyCmd) Run(ctx context.Context, app *app) error {
	files, err := expandFolders(c.Images)
	if err != nil {
		return err
	}
	var copies []string
	if c.Annotate != "" {
		if err := os.MkdirAll(c.Annotate, 0o755); err != nil {
			return fmt.Errorf("cannot make the folder %s: %w", c.Annotate, withoutPath(err))
		}
		copies = annotatedPaths(c.Annotate, files)
	}
	identify, workers, err := c.identifier(ctx, app)
	if err != nil {
		return err
	}
	work := func(i int) identified {
		faces, err := withFile(app, files[i], func(photo io.Reader) ([]api.Face, error) { return identify.Identify(ctx, photo) })
		if err == nil && copies != nil {
			err = app.annotate(ctx, files[i], faces, copies[i])
		}
		return identified{File: files[i], Faces: append([]api.Face{}, faces...), err: err}
	}
	failed, progress := failures{app: app, total: len(files)}, app.progress("Identifying")
	err = parallel.InOrder(ctx, len(files), workers, work, func(i int, result identified) error {
		defer progress(i+1, len(files))
		if result.err != nil {
			failed.add(result.File, result.err)
			if result.Error = result.err.Error(); !app.JSON {
				return nil
			}
		}
		return app.printf(result, "%s", result)
	})
	return cmp.Or(err, failed.err())
}

// identifier is the running daemon, which has the model loaded already, unless the flags ask for another model.
func (c *identifyCmd) identifier(ctx context.Context, app *app) (_ identifier, workers int, _ error) {
	experiment := len(c.Without) > 0 || app.Pack != ""
	if !experiment {
		if daemon, err := app.daemonClient(ctx); daemon != nil || err != nil {
			return daemon, 2, err
		}
	}
	model, err := app.model(ctx, c.options())
	if err != nil {
		return nil, 0, err
	}
	options := gallery.Options{Dir: app.loaded.Data, Model: model, ReadOnly: experiment, Log: app.log}
	index, err := service.Snapshot(ctx, options, app.progress(refitting))
	if err != nil {
		return nil, 0, err
	}
	workers = runtime.GOMAXPROCS(0)
	return service.NewIdentifier(func() *gallery.Index { return index }, app.loaded.Recognition, workers), workers, nil
}

// String gives a line for each face.
func (r identified) String() string {
	if len(r.Faces) == 0 {
		return oneLine(r.File) + ": no face"
	}
	lines := make([]string, len(r.Faces))
	for i, f := range r.Faces {
		lines[i] = fmt.Sprintf("%s: %s", oneLine(r.File), verdict(cmp.Or(f.Name, f.Decision), f.Reason, f.Score, f.Box, f.Yaw))
		if f.Picture {
			lines[i] += "; looks like a print or a screen"
		}
	}
	return strings.Join(lines, "\n")
}

// verdict describes a face in a still or in an event.
func verdict(who, reason string, score float32, box [4]int, yaw int) string {
	if reason != "" {
		who += ", " + reason
	}
	return fmt.Sprintf("%s (score %.1f, %d px at %d,%d, turned %d°)", who, score, box[2], box[0], box[1], yaw)
}
