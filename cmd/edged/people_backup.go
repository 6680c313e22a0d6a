package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"edged/console/api"
	"edged/daemon/service"
	"edged/gallery"
)

type peopleExportCmd struct {
	File string `arg:"" help:"The .tar.gz to write, or - for standard output. It holds everyone's face, and replaces only an earlier export."`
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
		if c.File == "-" {
			_, err := export(ctx, app, people, app.stdout, false)
			return err
		}
		var written gallery.Exported
		err = app.writeFile(c.File, backupFile(), func(w io.Writer) (err error) {
			written, err = export(ctx, app, people, w, holdsData(c.File))
			return err
		})
		if err != nil {
			return err
		}
		result := struct {
			File   string `json:"file"`
			People int    `json:"people"`
		}{c.File, written.People}
		return app.printf(result, "Wrote %s to %s", counted(result.People, "person", "people"), oneLine(c.File))
	})
}

// export reads the backup while it writes it: only its end tells whether damage has left it incomplete.
func export(ctx context.Context, app *app, people api.Gallery, to io.Writer, replacing bool) (written gallery.Exported, err error) {
	to = io.MultiWriter(to, byteCounter(app.progress("Bytes exported"), 0))
	var exporting error
	err = service.Pipe(func(w io.Writer) error { exporting = people.Export(ctx, w); return exporting },
		func(r io.Reader) error { written, err = gallery.CheckExport(ctx, io.TeeReader(r, to)); return err })
	const incomplete = "the gallery was damaged, so people or photos may be missing from this export"
	switch {
	case exporting != nil && !errors.Is(exporting, io.ErrClosedPipe):
		return written, exporting
	case err == nil && written.Incomplete && replacing:
		return written, errors.New(incomplete + ", and the earlier one was kept; import that and run `edged people dismiss-damage`, or export under a new name")
	case err == nil && written.Incomplete:
		app.warnf(incomplete + "; keep your earlier backups")
	}
	return written, err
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
