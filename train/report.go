package train

import (
	"math"
	"path/filepath"

	"edged/gallery"
	"edged/inference"
)

// Row is how one pack does on one group of held-out probes, with gallery.ReferenceSize people enrolled from one photo
// each and the normal strictness. The figures are in percent.
type Row struct {
	Pack           string  `json:"pack"`
	Probes         string  `json:"probes"`
	Count          int     `json:"count"`
	Rank1          float64 `json:"rank1"`
	Named          float64 `json:"named"`
	StrangersNamed float64 `json:"strangers_named"`
	CalledStranger float64 `json:"called_stranger"`
}

// results are one pack's attempts.
type results struct {
	name      string
	describer inference.Describer
	attempts  []attempt
}

// report has a row for each view by day in each pack, then for each poor light and each folder in the first pack.
func report(o Options, packs []results) (rows []Row) {
	for v, plan := range viewPlans() {
		for i := range packs {
			rows = packs[i].appendRow(rows, plan.Name, func(t *attempt) bool { return int(t.probe.View) == v && t.light == Day })
		}
	}
	for light := range lights {
		rows = packs[0].appendRow(rows, "all sizes, "+light.String(), func(t *attempt) bool { return t.light == light })
	}
	for source, folder := range o.allFolders() {
		rows = packs[0].appendRow(rows, "all of "+filepath.Base(folder), func(t *attempt) bool { return t.source == source })
	}
	return rows
}

func (r *results) appendRow(rows []Row, probes string, member func(*attempt) bool) []Row {
	row, threshold := Row{Pack: r.name, Probes: probes}, gallery.Normal.Threshold(gallery.ReferenceSize)
	var tried float64
	for i := range r.attempts {
		t := &r.attempts[i]
		if !t.fair || !member(t) || len(t.impostors) == 0 {
			continue
		}
		// The chance that none of a gallery's other people is among the given share of the impostors.
		none := func(others float64, among func(raw float32) bool) float64 {
			count := 0
			for _, raw := range t.impostors {
				if among(raw) {
					count++
				}
			}
			return math.Pow(1-float64(count)/float64(len(t.impostors)), others)
		}
		passes := func(raw float32) bool { return r.describer.Score(&t.probe, raw) >= threshold }
		tried++
		row.StrangersNamed += 1 - none(gallery.ReferenceSize, passes)
		if !t.enrolled() {
			continue
		}
		row.Count++
		first := none(gallery.ReferenceSize-1, func(raw float32) bool { return raw > t.genuine })
		row.Rank1 += first
		if passes(t.genuine) {
			row.Named += first
		} else if r.describer.Stranger(&t.probe, t.genuine) {
			row.CalledStranger++
		}
	}
	if row.Count == 0 {
		return rows
	}
	percent := func(sum, count float64) float64 { return math.Round(1e4*sum/count) / 100 }
	count := float64(row.Count)
	row.Rank1, row.Named, row.CalledStranger = percent(row.Rank1, count), percent(row.Named, count), percent(row.CalledStranger, count)
	row.StrangersNamed = percent(row.StrangersNamed, tried)
	return append(rows, row)
}
