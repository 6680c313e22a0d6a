// Command blend makes the built-in people from the Face Research Lab London Set.
//
//	go run ./demo/blend LONDON internal/people/photos
//
// LONDON has a folder for each sitter, with 400×400 photos such as neutral_front.jpg.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"edged/internal/people"
	"edged/internal/photo"
	"edged/internal/picture"
)

// sitters returns who goes into each person. The four look alike, because averages of unlike
// faces all drift towards one mean face.
func sitters() map[people.Person][]string {
	return map[people.Person][]string{
		people.Ada:  {"009", "027", "100", "122"},
		people.Ben:  {"042", "043", "061", "137"},
		people.Cleo: {"030", "034", "087", "127"},
		people.Dan:  {"022", "029", "108", "131"},
		people.Esha: {"006", "064", "066", "135"},
		people.Finn: {"021", "105", "125", "172"},
	}
}

func shots() map[people.Shot]string {
	return map[people.Shot]string{
		people.Front:   "neutral_front.jpg",
		people.Smiling: "smiling_front.jpg",
		people.Left:    "neutral_left_3quarter.jpg",
		people.Right:   "neutral_right_3quarter.jpg",
		people.Profile: "neutral_left_profile.jpg",
	}
}

func main() {
	photo.ServeAsChild()
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: blend LONDON OUT")
		os.Exit(2)
	}
	for _, person := range people.All() {
		for _, view := range people.Shots() {
			if err := blend(os.Args[1], os.Args[2], person, view); err != nil {
				fmt.Fprintln(os.Stderr, "blend:", err)
				os.Exit(1)
			}
		}
	}
}

func blend(london, out string, person people.Person, view people.Shot) error {
	var photos []*picture.Picture
	for _, sitter := range sitters()[person] {
		path := filepath.Join(london, sitter, shots()[view])
		p, err := photo.Open(context.Background(), path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		photos = append(photos, p)
	}
	file, err := morph(photos).Picture(picture.Range{Scale: 1}).JPEG(85)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, fmt.Sprintf("%s-%s.jpg", person, view)), file, 0o644)
}
