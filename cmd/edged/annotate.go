package main

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	"path/filepath"
	"strings"

	"edged/console/api"
	"edged/internal/picture"
)

// annotatedPaths gives each file a copy's name of its own, and one that no original is likely to have.
func annotatedPaths(dir string, files []string) []string {
	paths, uses := make([]string, len(files)), map[string]int{}
	for i, file := range files {
		name := withoutPhotoEndings(filepath.Base(file)) + ".annotated"
		key := strings.ToLower(name) // as a memory stick sees it
		if uses[key]++; uses[key] > 1 {
			name += fmt.Sprintf("-%d", uses[key])
		}
		paths[i] = filepath.Join(dir, name+".jpg")
	}
	return paths
}

// annotate saves a copy of a photo with its faces marked.
func (a *app) annotate(ctx context.Context, photo string, faces []api.Face, to string) error {
	p, err := a.openPhoto(ctx, photo)
	if err != nil {
		return err
	}
	return a.saveMarked(p, faces, to)
}

// saveMarked saves a picture with a box and a label on each face.
func (a *app) saveMarked(p *picture.Picture, faces []api.Face, to string) error {
	reduction := max(1, p.Reduction)
	colours := map[string]color.RGBA{"known": {22, 140, 70, 255}, "unknown": {205, 40, 40, 255}, "unclear": {170, 115, 0, 255}}
	canvas := p.Canvas()
	for _, f := range faces {
		box := image.Rect(f.Box[0], f.Box[1], f.Box[0]+f.Box[2], f.Box[1]+f.Box[3])
		box = image.Rectangle{box.Min.Div(reduction), box.Max.Div(reduction)}
		canvas.Box(box, cmp.Or(f.Name, f.Decision), colours[f.Decision])
	}
	return a.writePicture(to, canvas.Picture())
}
