// Package papers repeats the experiments of the two papers that edged is built on, with the product's own code for
// alignment, LKNR, CCA-RBF, PCA and Fisher discriminants. Only pixels are compared: the embedder plays no part.
//
// Every run is seeded. docs/papers.md has the results, and says how the settings were chosen.
package papers

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"edged/inference/subspace"
	"edged/internal/parallel"
)

// Table is one result.
type Table struct {
	Title   string   `json:"title"`
	Columns []string `json:"columns"`
	Rows    []Row    `json:"rows"`
}

// Row is one method. It may have fewer values than there are columns.
type Row struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// String lays the table out in Markdown that also reads well in a terminal.
func (t Table) String() string {
	width := 0
	for _, r := range t.Rows {
		width = max(width, len([]rune(r.Name)))
	}
	var b strings.Builder
	line := func(name string, cell func(column, width int) string) {
		fmt.Fprintf(&b, "| %-*s |", width, name)
		for i, c := range t.Columns {
			w := max(len([]rune(c)), len("100.00"))
			fmt.Fprintf(&b, " %*s |", w, cell(i, w))
		}
		b.WriteByte('\n')
	}
	b.WriteString(t.Title + "\n\n")
	line("", func(i, _ int) string { return t.Columns[i] })
	line(strings.Repeat("-", width), func(_, w int) string { return strings.Repeat("-", w-1) + ":" })
	for _, r := range t.Rows {
		line(r.Name, func(i, _ int) string {
			if i >= len(r.Values) {
				return ""
			}
			return fmt.Sprintf("%.2f", r.Values[i])
		})
	}
	return b.String()
}

// Progress returns a function that hears how far the work of that label has come.
type Progress func(label string) func(done, total int)

// collect runs count jobs on all cores and returns their results in order.
func collect[T any](ctx context.Context, report func(done, total int), count int, job func(i int) (T, error)) ([]T, error) {
	type outcome struct {
		result T
		err    error
	}
	results := make([]T, 0, count)
	err := parallel.InOrder(ctx, count, runtime.GOMAXPROCS(0), func(i int) (o outcome) {
		o.result, o.err = job(i)
		return o
	}, func(i int, o outcome) error {
		results = append(results, o.result)
		report(i+1, count)
		return o.err
	})
	return results, err
}

// tally counts probes that were named rightly.
type tally struct{ right, total int }

func (t *tally) count(right bool) {
	if t.total++; right {
		t.right++
	}
}

func (t tally) percent() float64 { return 100 * float64(t.right) / float64(max(t.total, 1)) }

// nearest returns, for each probe, the row of the gallery at the least Euclidean distance.
func nearest(probes, gallery subspace.Samples) []int {
	distances, rows := probes.SquaredDistances(gallery), make([]int, probes.Len())
	for i := range rows {
		rows[i] = slices.Index(distances.Row(i), slices.Min(distances.Row(i)))
	}
	return rows
}

// directions scales each vector to length one, in place, so that the nearest is the one at the least angle.
func directions(x subspace.Samples) subspace.Samples {
	for i := range x.Len() {
		subspace.Normalise(x.Row(i))
	}
	return x
}

// someOf returns a seeded choice of at most count samples.
func someOf(x subspace.Samples, count int) subspace.Samples {
	return x.Pick(rand.New(rand.NewPCG(1, 2)).Perm(x.Len())[:min(x.Len(), count)])
}

// stack makes one sample of each item.
func stack[T any](items []T, vector func(T) []float32) (x subspace.Samples) {
	for _, item := range items {
		x.Append(vector(item))
	}
	return x
}

// personFolders lists the subfolders of a data set.
func personFolders(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var folders []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			folders = append(folders, path)
		}
	}
	// By length first, so that s2 comes before s10.
	slices.SortStableFunc(folders, func(a, b string) int { return len(a) - len(b) })
	return folders, err
}
