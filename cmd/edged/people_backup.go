package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"edged/console/api"
	"edged/console/client"
)

type peopleExportCmd struct {
	File string `arg:"" help:"The .tar.gz to write, or - for standard output. It holds everyone's face."`
}

func (c *peopleExportCmd) Run(ctx context.Context, app *app) error {
	return app.withPeople(ctx, toRead, func(people api.Gallery) error {
		everyone, err := people.People(ctx)
		if err != nil {
			return err
		}
		if len(everyone) == 0 {
			// Most likely the wrong data folder, and the file may be the only good backup.
			return fmt.Errorf("nobody is enrolled in %s, so there is nothing to export", app.loaded.Data)
		}
		export := func(w io.Writer) error {
			return people.Export(ctx, io.MultiWriter(w, byteCounter(app.progress("Bytes exported"), 0)))
		}
		if c.File == "-" {
			return export(app.stdout)
		}
		if err := app.writeFile(c.File, 0o600, export); err != nil {
			return err
		}
		result := struct {
			File   string `json:"file"`
			People int    `json:"people"`
		}{c.File, len(everyone)}
		return app.printf(result, "Wrote %s to %s", counted(result.People, "person", "people"), oneLine(c.File))
	})
}

type peopleImportCmd struct {
	File    string `arg:"" help:"A file from 'edged people export', or - for standard input."`
	Replace bool   `help:"Also erase whoever is not in the file."`
}

func (c *peopleImportCmd) Run(ctx context.Context, app *app) error {
	backup := os.Stdin
	if c.File != "-" {
		var err error
		if backup, err = app.openFile(c.File); err != nil {
			return fmt.Errorf("%s: %w", c.File, err)
		}
		defer backup.Close()
	}
	return app.withPeople(ctx, toAddFaces, func(people api.Gallery) error {
		var from io.Reader = backup
		if info, err := backup.Stat(); err == nil {
			from = io.TeeReader(backup, byteCounter(app.progress("Importing"), int(info.Size())))
		}
		if daemon, remote := people.(*client.Client); remote {
			defer poll(ctx, refittingProgress(app, daemon))()
		}
		done, err := people.Import(ctx, from, c.Replace)
		if err != nil {
			return fmt.Errorf("%s: %w", c.File, err)
		}
		return app.printf(done, "Added %s, updated %d, erased %d", counted(done.Added, "person", "people"), done.Updated, done.Removed)
	})
}

// refittingProgress returns a function that shows how far the daemon is with the templates that its gallery lacks.
func refittingProgress(app *app, daemon *client.Client) func(context.Context) {
	show, most := app.progress(refitting), 0
	return func(ctx context.Context) {
		if status, err := daemon.Status(ctx); err == nil && status.PendingPhotos > 0 {
			most = max(most, status.PendingPhotos)
			show(most-status.PendingPhotos, most)
		}
	}
}

// byteCounter reports how much has been written to it.
func byteCounter(progress func(done, total int), total int) io.Writer {
	done := 0
	return writerFunc(func(p []byte) (int, error) {
		done += len(p)
		progress(done, total)
		return len(p), nil
	})
}
