package inference

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"edged/inference/lknr"
	"edged/inference/pack"
	"edged/inference/subspace"
)

const (
	// SettingsBlob is the blob of a pack that holds its Weights, but for the matrices, as JSON.
	SettingsBlob = "settings"
	// layout versions the meaning of the Weights. Packs of format 2 have releasedLayout, and upgradeReleased reads them.
	layout, releasedLayout = 3, 2

	mostViews, mostBanks, mostPatches, mostRehearsals, mostTunedLayers = 16, 8, 256, 4, 1024
)

// Weights is all that training produces. Each matrix is a subspace.Linear's Table, a Shift, or a list of centres.
type Weights struct {
	Layout int
	Fittings
	Identity    subspace.Samples            `json:"-"` // the embedding of a close face to the identity space
	Clarity     [Embedders]subspace.Samples `json:"-"` // the embedding and the map to the face's quality
	TunedLayers int
	Likeness    LikenessBars
	// CoveredPenalty is what the raw scores against a masked enrolment photo lose.
	CoveredPenalty float32
	// Copies names, for each matrix that is left out, the equal one that is stored.
	Copies map[string]string `json:",omitempty"`
	Banks  []BankWeights     // by rising yaw
	Views  []ViewWeights     // the close, frontal one first
}

// BankWeights is LKNR for the faces turned by From degrees or more.
type BankWeights struct {
	From    float32
	Grid    lknr.Grid
	Kernel  lknr.Kernel
	Patches []lknr.Tables `json:"-"`
}

// ViewWeights serve the faces of one pose from one size up to the next view's.
type ViewWeights struct {
	Name      string
	Turned    bool
	From      float32   // face size
	Rehearsed []float32 // the sizes to which enrolment shrinks a photo for this view, the view's own first
	FromAfar  float32   // the weight of those sizes in a template, against 1 for the photo as it is
	Clear     bool      // a poor match in this view means a stranger
	Weight    float32   // its quality weight against other views, in a visit
	Blend     float32   // the weight of CCA-RBF's answer against the embedding, which RBF already holds
	Pixels    float32   // the weight of the LKNR and Fisher features against the network's

	Plain   subspace.Samples   `json:"-"` // the embedding to the identity space, less this view's mean
	CCA     subspace.Samples   `json:"-"` // the embedding, and in format 2 the map, to the coherent features CL
	Centres subspace.Samples   `json:"-"` // of the RBF
	RBF     subspace.Samples   `json:"-"` // to the close face's identity, times its weight in the blend with Plain
	Fisher  subspace.Samples   `json:"-"` // a frontal patch to the Fisher features
	Folded  []subspace.Samples `json:"-"` // in a turned view, each bank's code to the same

	Variants [Variants]VariantWeights // by Options.Variant
}

// VariantWeights are fitted for each choice of methods, so that an ablation is fair and as safe as the default.
type VariantWeights struct {
	Metric      subspace.Samples `json:"-"` // whitens what differs between two pictures of one person
	Cohort      subspace.Samples `json:"-"` // typical faces for score normalisation, each a mean over at least five people
	Calibration Calibration
}

// tables names every matrix of the given variants.
func (w *Weights) tables(variants ...int) map[string]*subspace.Samples {
	named := map[string]*subspace.Samples{"identity": &w.Identity, "clarity": &w.Clarity[Published], "clarity/turned": &w.Clarity[ForTurned], "clarity/far": &w.Clarity[ForFar]}
	for i := range w.Refiner {
		named[fmt.Sprint("refiner/", i)] = &w.Refiner[i]
	}
	for b, bank := range w.Banks {
		for i := range bank.Patches {
			p, prefix := &bank.Patches[i], fmt.Sprintf("lknr/%d/%d/", b, i)
			named[prefix+"reduce"], named[prefix+"centres"] = &p.Reduce, &p.Centres
			named[prefix+"weights"], named[prefix+"restore"] = &p.Weights, &p.Restore
		}
	}
	for i := range w.Views {
		v, prefix := &w.Views[i], fmt.Sprintf("view/%d/", i)
		named[prefix+"plain"], named[prefix+"fisher"] = &v.Plain, &v.Fisher
		named[prefix+"cca"], named[prefix+"centres"], named[prefix+"rbf"] = &v.CCA, &v.Centres, &v.RBF
		for b := range v.Folded {
			named[fmt.Sprint(prefix, "folded/", b)] = &v.Folded[b]
		}
		for _, k := range variants {
			named[fmt.Sprint(prefix, "metric/", k)], named[fmt.Sprint(prefix, "cohort/", k)] = &v.Variants[k].Metric, &v.Variants[k].Cohort
		}
	}
	return named
}

// Trained returns the weights as the trained part of a pack, which still needs its self-test: see Seal.
func (w *Weights) Trained(version int) (pack.Trained, error) {
	t := pack.Trained{Version: version, Matrices: map[string]pack.Matrix{}, Blobs: map[string][]byte{}}
	w.Layout, w.TunedLayers, w.Copies = layout, len(w.Tuning.Changes), map[string]string{}
	tables, first := w.tables(0, 1, 2, 3), map[uint64]string{}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		// Small tables are those whose large terms cancel, so they keep all their digits.
		table, precision := tables[name], pack.Float16
		if len(table.Values) < 40_000 && !strings.Contains(name, "/cohort/") {
			precision = pack.Float32
		}
		if table.Len() == 0 {
			continue
		}
		m := pack.NewMatrix(table.Len(), table.Dim, table.Values, precision)
		if original, ok := first[m.Checksum()]; ok && slices.Equal(tables[original].Values, table.Values) && tables[original].Dim == table.Dim {
			w.Copies[name] = original
		} else {
			t.Matrices[name], first[m.Checksum()] = m, name
		}
	}
	for i, change := range w.Tuning.Changes {
		t.Matrices[tuningMatrix(i)] = pack.NewMatrix(1, len(change), change, pack.Float16)
	}
	var err error
	if t.Blobs[SettingsBlob], err = json.Marshal(w); err != nil {
		return t, fmt.Errorf("training gave a threshold that is not a number: %w", err)
	}
	return t, nil
}

func tuningMatrix(layer int) string { return fmt.Sprint("tuning/", layer) }

var errShape = errors.New("the shapes of its matrices do not fit")

// stored is a pack's Weights, whose matrices are decoded a few at a time: all at once, they would set the peak of memory.
type stored struct {
	Weights
	from    pack.Trained
	waiting map[string]*subspace.Samples
}

// readWeights prepares what the options need.
func readWeights(t pack.Trained, o Options) (*stored, error) {
	w := stored{from: t}
	if err := json.Unmarshal(t.Blobs[SettingsBlob], &w.Weights); err != nil {
		return nil, fmt.Errorf("its settings cannot be read: %w", err)
	}
	if w.Layout < releasedLayout || w.Layout > layout {
		return nil, fmt.Errorf("its weights are in layout %d and this edged reads up to %d; update edged", w.Layout, layout)
	}
	if len(w.Views) == 0 || len(w.Views) > mostViews || len(w.Banks) == 0 || len(w.Banks) > mostBanks || w.TunedLayers > mostTunedLayers {
		return nil, errShape
	}
	for i := range w.Banks {
		g := w.Banks[i].Grid
		if g.Side != PatchSide || g.Channels != 3 || !g.Valid() || g.Count() > mostPatches {
			return nil, errShape
		}
		w.Banks[i].Patches = make([]lknr.Tables, g.Count())
	}
	for i := range w.Views {
		if w.Views[i].Turned {
			w.Views[i].Folded = make([]subspace.Samples, len(w.Banks))
		}
	}
	w.waiting = w.tables(o.Variant())
	return &w, nil
}

// decode fills in the wanted matrices. One that is absent stays empty.
func (w *stored) decode(wanted func(name string) bool) (err error) {
	for name, table := range w.waiting {
		if wanted(name) && err == nil {
			*table, err = w.matrix(name)
			delete(w.waiting, name)
		}
	}
	return err
}

func (w *stored) matrix(name string) (subspace.Samples, error) {
	m := w.from.Matrices[cmp.Or(w.Copies[name], name)]
	table := subspace.Samples{Dim: m.Cols, Values: m.Floats()}
	if w.from.Release != nil {
		w.from.Release()
	}
	if slices.ContainsFunc(table.Values, func(v float32) bool { return !(v > -math.MaxFloat32 && v < math.MaxFloat32) }) {
		return table, fmt.Errorf("its matrix %s holds a value that is not a number", name)
	}
	return table, nil
}

// fittings returns them with their matrices, of which it keeps none but the refiner's.
func (w *stored) fittings() (Fittings, error) {
	err := w.decode(func(name string) bool { return strings.HasPrefix(name, "refiner/") })
	f := w.Fittings
	for i := 0; i < w.TunedLayers && err == nil; i++ {
		var change subspace.Samples
		change, err = w.matrix(tuningMatrix(i))
		f.Tuning.Changes = append(f.Tuning.Changes, change.Values)
	}
	return f, err
}

// shapes prepares tables and remembers whether any had the wrong shape.
type shapes struct{ wrong bool }

func (s *shapes) require(fits bool) { s.wrong = s.wrong || !fits }

// projection returns nil if the table has the wrong shape.
func (s *shapes) projection(table subspace.Samples, outputs, inputs int) *subspace.Projection {
	if outputs < 1 || inputs < 1 || table.Len() != outputs || table.Dim != inputs+1 && (table.Dim != 1 || inputs != outputs) {
		s.wrong = true
		return nil
	}
	return subspace.NewProjection(table)
}
