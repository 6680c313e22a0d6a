package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"edged/daemon/service"
	"edged/inference"
)

type frontalizeCmd struct {
	Photo  string `arg:"" help:"A photo of a turned face."`
	Output string `short:"o" required:"" placeholder:"OUT" help:"The .png or .jpg to write."`
	Face   uint8  `placeholder:"N" help:"In a group photo, the Nth face from the left."`
}

// Validate is called by the parser.
func (c *frontalizeCmd) Validate() error {
	if c.Output != "" && !slices.Contains([]string{".png", ".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(c.Output))) {
		return fmt.Errorf("%s must end in .png or .jpg", c.Output)
	}
	photo, photoErr := os.Stat(c.Photo)
	output, outputErr := os.Stat(c.Output)
	if photoErr == nil && outputErr == nil && os.SameFile(photo, output) {
		return fmt.Errorf("%s is the photo itself; write to another file", c.Output)
	}
	return nil
}

func (c *frontalizeCmd) Run(ctx context.Context, app *app) error {
	p, err := app.openPhoto(ctx, c.Photo)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Photo, err)
	}
	model, err := app.model(ctx, inference.Options{})
	if err != nil {
		return err
	}
	subject, err := model.Subject(p, int(c.Face))
	if err != nil {
		return fmt.Errorf("%s: %w", c.Photo, withAdvice(service.PhotoRefusal(err, p.Reduction)))
	}
	frontal, err := model.Frontalize(p, subject)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Photo, err)
	}
	if err := app.writePicture(c.Output, frontal); err != nil {
		return err
	}
	result := struct {
		File   string `json:"file"`
		Output string `json:"output"`
		Yaw    int    `json:"yaw"`
	}{c.Photo, c.Output, int(subject.Yaw)}
	return app.printf(result, "Wrote %s, from a face turned by %d°", oneLine(c.Output), result.Yaw)
}
