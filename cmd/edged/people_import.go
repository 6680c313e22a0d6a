package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"edged/console/api"
	"edged/console/client"
	"edged/daemon/service"
	"edged/gallery"
)

type peopleImportCmd struct {
	File      string `arg:"" help:"A file from 'edged people export', or - for standard input."`
	Replace   bool   `help:"Match the file: erase the people and photos that are not in it, and undo renamings. On a terminal it asks first."`
	BringBack bool   `help:"In a fleet, also take the people who have been erased since."`
	DryRun    bool   `help:"Only list what would change and what would be lost."`
	Yes       bool   `short:"y" help:"Do not ask. In a fleet, a script needs this to lose anything."`
}

func (c *peopleImportCmd) Run(ctx context.Context, app *app) error {
	backup, err := c.open(ctx, app)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	defer backup.Close()
	options := api.ImportOptions{Replace: c.Replace, BringBack: c.BringBack, Background: true}
	if c.Yes {
		options.Plan = gallery.AnyPlan
	}
	if c.DryRun || c.Replace && !c.Yes && term.IsTerminal(int(os.Stdin.Fd())) {
		preview, err := c.preview(ctx, app, backup)
		if err != nil {
			return err
		}
		if c.DryRun {
			return app.printf(preview, "Would add %s, update %d, erase %d%s",
				counted(preview.Added, "person", "people"), preview.Updated, preview.Removed, lossLines(preview))
		}
		if err := agreeToLosses(ctx, app, preview); err != nil {
			return err
		}
		options.Plan = preview.Plan
	}
	return app.withPeople(ctx, toAddFaces, func(people api.Gallery) error {
		done, err := c.send(ctx, app, people, backup, options)
		if err != nil {
			return err
		}
		if (c.Yes || options.Plan == "") && len(done.Losses) > 0 && !app.JSON {
			fmt.Fprintf(app.stderr, "Lost, to match the file:%s\n", lossLines(done))
		}
		// The result comes before the long wait, so that an interruption of that cannot pass for a cancelled import.
		if err := app.printf(done, "Added %s, updated %d, erased %d", counted(done.Added, "person", "people"), done.Updated, done.Removed); err != nil {
			return err
		}
		return awaitFitting(ctx, people, app.progress(refitting))
	})
}

// open takes in all of a pipe first: it can be read only once, and must not stall while the gallery is held.
func (c *peopleImportCmd) open(ctx context.Context, app *app) (file *os.File, err error) {
	if file = os.Stdin; c.File != "-" {
		if file, err = app.openFile(c.File); err != nil {
			return nil, err
		}
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return file, nil
	}
	defer file.Close()
	return gallery.SpoolExport(ctx, os.TempDir(), io.TeeReader(file, byteCounter(app.progress("Bytes read"), 0)))
}

// preview lets go of the gallery again, so that nothing waits while the owner thinks.
func (c *peopleImportCmd) preview(ctx context.Context, app *app, backup *os.File) (preview api.Imported, err error) {
	want := toCompareFaces // of namesakes, whom only a merge has
	if c.Replace {
		want = toRead
	}
	err = app.withPeople(ctx, want, func(people api.Gallery) error {
		preview, err = c.send(ctx, app, people, backup, api.ImportOptions{Replace: c.Replace, BringBack: c.BringBack, DryRun: true})
		return err
	})
	return preview, err
}

func (c *peopleImportCmd) send(ctx context.Context, app *app, people api.Gallery, backup *os.File, o api.ImportOptions) (done api.Imported, err error) {
	info, err := backup.Stat()
	if err == nil {
		progress := byteCounter(app.progress("Reading the backup"), int(info.Size()))
		done, err = people.Import(ctx, io.TeeReader(io.NewSectionReader(backup, 0, info.Size()), progress), o)
	}
	if err != nil {
		return done, fmt.Errorf("%s: %w", c.File, err)
	}
	if len(done.LeftOut) > 0 && !app.JSON {
		fmt.Fprintf(app.stderr, "Erased from the fleet, and so left out without --bring-back: %s\n", strings.Join(done.LeftOut, ", "))
	}
	return done, nil
}

func lossLines(done api.Imported) string {
	return strings.Join(append([]string{""}, done.Losses...), "\n  ")
}

func agreeToLosses(ctx context.Context, app *app, preview api.Imported) error {
	if len(preview.Losses) == 0 {
		return nil
	}
	where := ""
	if preview.FleetWide {
		where = ", on every device of the fleet"
	}
	return app.askToGoOn(ctx, "To match the file, this would be lost for good"+where+":"+lossLines(preview))
}

func (a *app) askToGoOn(ctx context.Context, warning string) error {
	fmt.Fprintf(a.stderr, "%s\nGo on? [y/N] ", warning)
	answers := make(chan string, 1)
	go func() { // A read of the terminal cannot be cancelled; the program's end stops it.
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
		return errors.New("cancelled; nothing was changed")
	case <-ctx.Done():
		return ctx.Err()
	}
}

// awaitFitting returns once the imported people can be recognised.
func awaitFitting(ctx context.Context, people api.Gallery, progress gallery.Progress) error {
	if local, ok := people.(*service.Gallery); ok {
		return local.Fit(ctx, progress)
	}
	daemon, _ := people.(*client.Client)
	const stalled = 5 * time.Minute
	most, last, moved := 0, 0, time.Now()
	for ; time.Since(moved) < stalled; time.Sleep(100 * time.Millisecond) {
		status, err := daemon.Status(ctx)
		if err != nil || status.PendingPhotos == 0 {
			return err
		}
		if status.PendingPhotos != last {
			most, last, moved = max(most, status.PendingPhotos), status.PendingPhotos, time.Now()
		}
		progress(most-last, most)
	}
	return errors.New("the people are imported, but the daemon has stopped fitting them to the model; see its log")
}
