package ccarbf_test

import (
	"fmt"
	"log"

	"edged/inference/ccarbf"
	"edged/inference/subspace"
)

// The low-resolution feature is x, and the high-resolution one, which is to be recovered, is x².
func Example() {
	var low, high subspace.Samples
	for x := float32(0); x < 10; x++ {
		low.Append([]float32{x})
		high.Append([]float32{x * x})
	}
	coherent, err := ccarbf.CCA(low, high, 1, 0, 0)
	if err != nil {
		log.Fatal(err)
	}
	ch := coherent.High.Apply(high)
	rbf, err := ccarbf.Interpolate(coherent.Low.Apply(low), ch, 0)
	if err != nil {
		log.Fatal(err)
	}
	restore, err := subspace.Regress(ch, high, 0)
	if err != nil {
		log.Fatal(err)
	}
	probe := subspace.Samples{Dim: 1, Values: []float32{4.5}}
	fmt.Printf("%.0f\n", restore.Apply(rbf.Apply(coherent.Low.Apply(probe))).Values)
	// Output: [20]
}
