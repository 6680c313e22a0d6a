package main

import (
	"edged/internal/people"
	"edged/internal/picture"
	"edged/ota"
)

// examples are the built-in people, on whom a new pack is examined.
func examples() ([]ota.Example, error) {
	var all []ota.Example
	for _, p := range people.All() {
		views := []*picture.Picture{p.Picture(people.Smiling), p.Picture(people.Left), p.Picture(people.Right)}
		all = append(all, ota.Example{Portrait: p.Picture(people.Front), Others: views})
	}
	return all, nil
}
