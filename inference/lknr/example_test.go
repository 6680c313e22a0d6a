package lknr_test

import (
	"fmt"
	"log"

	"edged/inference/lknr"
	"edged/inference/subspace"
)

// Here a picture has 2×2 pixels, and to be posed is to be mirrored.
func Example() {
	var posed, frontal subspace.Samples
	for _, p := range [][4]float32{{9, 0, 0, 0}, {0, 9, 0, 0}, {0, 0, 9, 0}, {0, 0, 0, 9}, {0, 0, 0, 0}, {9, 9, 9, 9}} {
		frontal.Append(p[:])
		posed.Append([]float32{p[1], p[0], p[3], p[2]})
	}
	grid, kernel := lknr.Grid{Side: 2, Channels: 1, Patch: 2, Step: 1}, lknr.Kernel{Kind: lknr.Linear}
	bank, err := lknr.Fit(posed, frontal, lknr.Settings{Grid: grid, Kernel: kernel, Lambda: 1e-3, Dims: 4})
	if err != nil {
		log.Fatal(err)
	}
	f, err := lknr.NewFrontaliser(grid, kernel, bank.Tables())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", f.Draw(f.Code([]float32{2, 1, 4, 3})))
	// Output: [1 2 3 4]
}
