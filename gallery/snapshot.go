package gallery

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"edged/inference"
)

// Snapshot returns the index for o.Model, also while a daemon has the gallery
// open. It computes missing templates. Unless o.ReadOnly, it stores them if it
// can, so that the next call need not; it writes nothing else.
func Snapshot(ctx context.Context, o Options, progress Progress) (*Index, error) {
	if o.Model == nil {
		return nil, errNoModel
	}
	g, err := openForSnapshot(o)
	if errors.Is(err, ErrBusy) {
		return snapshotUnlocked(ctx, o, progress)
	} else if err != nil {
		return nil, err
	}
	defer g.Close()
	if err := g.Rebuild(ctx, progress); err != nil {
		return nil, err
	}
	return g.Index(), nil
}

// openForSnapshot opens the gallery for writing only if there are templates to store, and nobody else is using it.
func openForSnapshot(o Options) (*Gallery, error) {
	o.Wait = 0
	reading := o
	reading.ReadOnly = true
	g, err := Open(reading)
	if err != nil || o.ReadOnly || len(g.current().pending) == 0 || g.current().damage != nil || !g.folder.isOurs() {
		return g, err
	}
	if err := g.Close(); err != nil {
		return nil, err
	}
	if g, err := Open(o); err == nil {
		return g, nil
	}
	return Open(reading)
}

// snapshotUnlocked reads the records as recovery does, because bbolt's pages
// cannot be followed while another process writes. A commit in mid-read shows as
// a missing record. If that keeps happening the index is incomplete, which is safe.
func snapshotUnlocked(ctx context.Context, o Options, progress Progress) (*Index, error) {
	const attempts = 4
	file, err := os.Open(filepath.Join(o.Dir, folderName, fileName))
	if errors.Is(err, os.ErrNotExist) {
		return NewIndex(o.Model, nil, true), nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	made := templates{}
	for attempt := 1; ; attempt++ {
		found, err := survey(file)
		if err != nil {
			return nil, err
		}
		if err := found.collectTemplates(ctx, o.Model, made, progress); err != nil {
			return nil, err
		}
		s := state{store: &store{}, people: found.people, damage: &found.damage}
		if s.search, err = s.searchWith(o.Model, made); err != nil {
			return nil, err
		}
		if found.whole && len(s.pending) == 0 || attempt == attempts {
			return s.index, nil
		}
	}
}

// collectTemplates adds to made the model's stored templates, and computes the rest.
func (s *salvage) collectTemplates(ctx context.Context, model *inference.Model, made templates, progress Progress) error {
	for payload := range s.records {
		var t templateLabel
		if body, err := decodePayload(payload, templateKind, &t); err == nil && t.Model == model.ID() {
			made[t.Face] = decodeTemplate(body)
		}
	}
	missing := map[string]bool{}
	for _, f := range s.people.owned() {
		if _, found := made[f.ID]; !found {
			missing[f.ID] = true
		}
	}
	total, done := len(missing), 0
	if total == 0 {
		return nil
	}
	var crops []storedCrop
	compute := func() error {
		defer func() { crops = nil }()
		work := func(i int) inference.Template { return templateOf(model, crops[i].jpeg) }
		return inBatches(ctx, len(crops), runtime.GOMAXPROCS(0), work, func(first int, batch []inference.Template) error {
			for i, t := range batch {
				made[crops[first+i].face.ID] = t
			}
			done += len(batch)
			progress.tell(done, total)
			return nil
		})
	}
	for payload := range s.records {
		var f ownedFace
		if jpeg, err := decodePayload(payload, cropKind, &f); err == nil && missing[f.ID] {
			delete(missing, f.ID)
			crops = append(crops, storedCrop{face: f, jpeg: jpeg})
		}
		if len(crops) == recordsPerCommit {
			if err := compute(); err != nil {
				return err
			}
		}
	}
	return compute()
}
