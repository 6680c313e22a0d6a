// Package packs makes sound and faulty model packs, for the tests of updates.
package packs

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"edged/inference"
	"edged/inference/builtin"
	"edged/inference/pack"
	"edged/internal/testkit/testmodel"
)

// Version returns the built-in pack's version plus steps.
func Version(steps int) int {
	version, err := builtin.Version()
	if err != nil {
		panic(err)
	}
	return version + steps
}

// Good is the built-in pack under another version.
func Good(tb testing.TB, version int) *pack.Pack {
	tb.Helper()
	p := testmodel.Pack(tb)
	p.Version = version
	return p
}

// NaN has one weight that is not a number.
func NaN(tb testing.TB, version int) *pack.Pack {
	tb.Helper()
	p := Good(tb, version)
	m := p.Matrices["identity"]
	values := m.Floats()
	values[len(values)/2] = float32(math.NaN())
	p.Matrices["identity"] = pack.NewMatrix(m.Rows, m.Cols, values, pack.Float32)
	return p
}

// Misshapen has a matrix that lacks a column.
func Misshapen(tb testing.TB, version int) *pack.Pack {
	tb.Helper()
	p := Good(tb, version)
	m := p.Matrices["identity"]
	p.Matrices["identity"] = pack.NewMatrix(m.Rows, m.Cols-1, m.Floats()[m.Rows:], pack.Float32)
	return p
}

// Scrambled loads, but its embedder gives every face the same features, so it fails its self-test.
func Scrambled(tb testing.TB, version int) *pack.Pack {
	tb.Helper()
	p := edited(tb, version, func(w *inference.Weights) { w.Tuning.Shares = [inference.Embedders]float32{1, 1, 1} })
	first := p.Matrices["tuning/0"]
	values := first.Floats()
	for i := len(values) - 32; i < len(values); i++ {
		values[i] = 300 // biases that drown the picture
	}
	p.Matrices["tuning/0"] = pack.NewMatrix(first.Rows, first.Cols, values, pack.Float32)
	return p
}

func edited(tb testing.TB, version int, change func(*inference.Weights)) *pack.Pack {
	tb.Helper()
	p := Good(tb, version)
	var w inference.Weights
	err := json.Unmarshal(p.Blobs[inference.SettingsBlob], &w)
	if change(&w); err == nil {
		p.Blobs[inference.SettingsBlob], err = json.Marshal(w)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

// Recalibrated has its calibration of every view changed, and a self-test that it passes.
func Recalibrated(tb testing.TB, version int, change func(*inference.Calibration)) *pack.Pack {
	tb.Helper()
	p := edited(tb, version, func(w *inference.Weights) {
		for i := range w.Views {
			change(&w.Views[i].Variants[0].Calibration)
		}
	})
	if err := inference.Seal(p); err != nil {
		tb.Fatal(err)
	}
	return p
}

// Shift is a change of calibration that raises every score.
func Shift(by float32) func(*inference.Calibration) {
	return func(c *inference.Calibration) {
		for i := range c.Score {
			c.Score[i] += by
		}
	}
}

// NamesAnyone passes its own self-test, and gives strangers the nearest person's name.
func NamesAnyone(tb testing.TB, version int) *pack.Pack {
	tb.Helper()
	return Recalibrated(tb, version, Shift(10))
}

// Hollow is a sound container with no model in it, for the tests that never load one.
func Hollow(version int) []byte {
	filler := pack.File{Name: "filler", Content: []byte(strings.Repeat(fmt.Sprint("version ", version), 10_000))}
	return (&pack.Pack{Networks: pack.Networks{filler}, Trained: pack.Trained{Version: version}}).Encode()
}
