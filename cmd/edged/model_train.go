package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"text/tabwriter"

	"edged/inference"
	"edged/inference/builtin"
	"edged/inference/networks"
	"edged/inference/pack"
	"edged/ota"
	"edged/train"
)

type modelTrainCmd struct {
	Folders     []string `arg:"" optional:"" name:"folder" help:"Folders with a folder of photos for each person. Only statistics over many people reach the pack."`
	Free        []string `required:"" sep:"none" placeholder:"FOLDER" help:"Like a folder, but its terms let the pack keep patches of its faces. It needs frontal, three-quarter and profile views."`
	Output      string   `short:"o" required:"" placeholder:"FILE" help:"The pack to write."`
	Version     int      `placeholder:"N" help:"The pack's version; by default one above the pack in use and the built-in one."`
	Seed        uint64   `default:"1" help:"The same photos and seed give the same pack."`
	Lessons     uint8    `default:"12" help:"How often the embedder is shown each photo, far or turned. It takes most of the time; 0 leaves the embedder as published."`
	Cache       string   `placeholder:"DIR" help:"Where features are kept between runs; by default in the user's cache folder."`
	TrainedOnly bool     `help:"Leave the networks out, as for the part that is built into edged."`
}

func (c *modelTrainCmd) Run(ctx context.Context, app *app) error {
	if c.Version < 0 || c.Version > pack.MaxVersion {
		return fmt.Errorf("--version is a whole number from 1 to %d", pack.MaxVersion)
	}
	files, err := app.networks(ctx)
	if err != nil {
		return err
	}
	inUse, current, err := c.packInUse(ctx, app)
	if err != nil {
		return err
	}
	o := train.Options{Folders: c.Folders, Free: c.Free, Seed: c.Seed, Lessons: int(c.Lessons), Version: c.Version, Cache: c.Cache, Progress: app.progress}
	if o.Version == 0 {
		o.Version = inUse + 1
	}
	if o.Cache == "" {
		dir, err := networks.CacheDir()
		if err != nil {
			return err
		}
		o.Cache = filepath.Join(dir, "training")
	}
	var trained *pack.Pack
	var rows []train.Row
	// The file is opened first, so that a bad path does not cost a run.
	err = app.writeFile(c.Output, packFile(), func(w io.Writer) error {
		if trained, rows, err = train.Train(ctx, o, files, current); err != nil {
			return err
		}
		encode := trained.Encode
		if c.TrainedOnly {
			encode = trained.Trained.Encode
		}
		_, err := w.Write(encode())
		return err
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(app.stderr, "Wrote version %d to %s. Features of the photos stay in %s.\n", o.Version, oneLine(c.Output), oneLine(o.Cache))
	if err := printHeldOut(app, rows); err != nil {
		return err
	}
	exam, err := examples()
	if err != nil {
		return err
	}
	if _, err := ota.Vet(ctx, trained, exam); err != nil {
		return fmt.Errorf("devices would not take this pack, so train on more people: %w", err)
	}
	return nil
}

// packInUse returns the version to beat and the model. The built-in part is retrained just when it no longer loads, so it is not tried.
func (c *modelTrainCmd) packInUse(ctx context.Context, app *app) (version int, m *inference.Model, err error) {
	if version, err = builtin.Version(); err != nil || c.TrainedOnly {
		return version, nil, err
	}
	if m, err = app.model(ctx, inference.Options{}); err != nil {
		return 0, nil, err
	}
	return max(version, m.Version()), m, nil
}

func printHeldOut(app *app, rows []train.Row) error {
	if app.JSON {
		for _, row := range rows {
			if err := app.printf(row, ""); err != nil {
				return err
			}
		}
		return nil
	}
	table := tabwriter.NewWriter(app.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "HELD-OUT PROBES\tPACK\tCOUNT\tRANK-1 %\tNAMED %\tSTRANGERS NAMED %\tCALLED STRANGER %")
	for _, r := range rows {
		fmt.Fprintf(table, "%s\t%s\t%d\t%.1f\t%.1f\t%.2f\t%.2f\n", oneLine(r.Probes), r.Pack, r.Count, r.Rank1, r.Named, r.StrangersNamed, r.CalledStranger)
	}
	return table.Flush()
}
