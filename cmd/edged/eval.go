package main

import (
	"context"
	"errors"
	"fmt"

	"edged/inference"
	"edged/inference/face"
	"edged/inference/networks"
	"edged/train/papers"
)

type evalCmd struct {
	ORL  evalORLCmd  `cmd:"" name:"orl" help:"Repeat the CCA-RBF paper's experiment: 8×8 probes against 32×32 photos."`
	Pose evalPoseCmd `cmd:"" help:"Repeat the LKNR paper's experiments: turned faces against one frontal photo."`
}

type evalORLCmd struct {
	Dir    string `arg:"" type:"existingdir" help:"The ORL set: a folder of ten photos for each person."`
	Splits int    `default:"20" help:"How many seeded splits to average."`
}

func (c *evalORLCmd) Run(ctx context.Context, app *app) error {
	if c.Splits < 1 || c.Splits > 1000 {
		return errors.New("--splits must be from 1 to 1000")
	}
	tables, err := papers.ORL(ctx, c.Dir, c.Splits, app.progress)
	if err != nil {
		return err
	}
	return printTables(app, tables)
}

type evalPoseCmd struct {
	Dir   string `arg:"" type:"existingdir" help:"A folder that holds the sets london and pointing04."`
	Sheet string `default:"edged-pose.jpg" placeholder:"FILE" help:"Where to write the sheet of virtual frontal views (${default})."`
}

func (c *evalPoseCmd) Run(ctx context.Context, app *app) error {
	model, err := app.model(ctx, inference.Options{})
	if err != nil {
		return err
	}
	files, err := app.networks(ctx)
	if err != nil {
		return err
	}
	graphs, err := networks.Read(files)
	if err != nil {
		return err
	}
	faces, err := face.Load(graphs.Detector, graphs.Mesh, nil)
	if err != nil {
		return err
	}
	tables, sheet, err := papers.Pose(ctx, papers.PoseOptions{Dir: c.Dir, Find: model.Find, Networks: faces, Progress: app.progress})
	if err != nil {
		return err
	}
	if err := printTables(app, tables); err != nil {
		return err
	}
	if err := app.writePicture(c.Sheet, sheet); err != nil {
		return err
	}
	fmt.Fprintf(app.stderr, "The sheet of virtual frontal views is %s.\n", c.Sheet)
	return nil
}

func printTables(app *app, tables []papers.Table) error {
	for _, t := range tables {
		if err := app.printf(t, "%s", t); err != nil {
			return err
		}
	}
	return nil
}
