package gallery

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"edged/internal/boltfile"
	"edged/internal/disk"
)

// recordsPerCommit bounds the memory of a transaction that writes many crops or templates.
const recordsPerCommit = 256

// recoverStore replaces a damaged database by one with all that can be read of
// it, and keeps the damaged file under another name. If it cannot write to the
// folder, it leaves the file alone and returns a temporary store.
func (f *folder) recoverStore(cause error) (*store, error) {
	file, err := os.Open(f.database())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	found, err := survey(file)
	if err != nil {
		return nil, err
	}
	found.damage.Time = now()
	found.damage.Cause = strings.TrimPrefix(cause.Error(), boltfile.ErrDamaged.Error()+": ")

	unwritable := errReadOnly
	if !f.readOnly {
		if unwritable = f.replaceDatabase(found); unwritable == nil {
			return f.openStore(0)
		}
		if !errors.Is(unwritable, ErrStorage) {
			return nil, unwritable
		}
	}
	return temporaryStore(found, unwritable)
}

// replaceDatabase links the damaged file to its new name rather than moving
// it, so that a power cut never leaves the folder without a database.
func (f *folder) replaceDatabase(found *salvage) error {
	draft := f.database() + draftSuffix
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return disk.Explain(err)
	}
	defer os.Remove(draft) // After success there is no draft.
	aside := ""
	for n := 1; aside == "" || exists(aside); n++ {
		aside = fmt.Sprint(f.database(), asideSuffix, n)
	}
	s, err := found.write(draft, aside)
	if err != nil {
		return err
	}
	if err := s.close(); err != nil {
		return err
	}
	if err := os.Link(f.database(), aside); err != nil {
		return disk.Explain(err)
	}
	return disk.Rename(draft, f.database())
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// temporaryStore is a file without a name, which vanishes when it is closed.
func temporaryStore(found *salvage, unwritable error) (*store, error) {
	dir, err := os.MkdirTemp("", "edged-gallery-")
	if err != nil {
		return nil, fmt.Errorf("the gallery is damaged and there is no room to recover it: %w", err)
	}
	defer os.RemoveAll(dir) // The folder is private, and the system cleans it.
	s, err := found.write(filepath.Join(dir, fileName), "")
	if err != nil {
		return nil, err
	}
	s.unwritable = unwritable
	return s, nil
}

// salvage is what a damaged file still holds.
type salvage struct {
	records iter.Seq[[]byte]
	people  *roster
	models  []string
	shared  bool
	// whole means that the records found are those of one commit, with none missing.
	whole  bool
	damage Damage
}

// survey works out who can be recovered. It may meet several revisions of a
// record, but nobody who was removed, because removal erases.
func survey(file *os.File) (*salvage, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	records := boltfile.Salvage(file, info.Size())
	var newest header
	labels := map[string]personLabel{}
	crops := map[string]ownedFace{}
	for payload := range records {
		var (
			h header
			p personLabel
			f ownedFace
		)
		switch {
		case decodes(payload, headerKind, &h) && h.Revision >= newest.Revision:
			newest = h
		case decodes(payload, personKind, &p) && p.Revision >= labels[p.Mark()].Revision:
			labels[p.Mark()] = p
		case decodes(payload, cropKind, &f):
			crops[f.ID] = f
		}
	}
	if err := newest.checkFormat(); err != nil {
		return nil, err
	}
	found := &salvage{records: records, models: newest.Models, shared: newest.Shared}
	var digest uint64
	for _, p := range labels {
		digest += p.digest()
	}
	// Revision 0 is the empty gallery, whose header can outlast all that followed.
	found.whole = newest.Revision > 0 && digest == newest.Digest
	if newest.Damage != nil {
		found.damage.Lost = newest.Damage.Lost
	}
	found.assemble(labels, crops)
	found.damage.Complete = found.whole && !newest.Damage.lostSomething()
	return found, nil
}

func decodes(payload []byte, kind recordKind, label any) bool {
	_, err := decodePayload(payload, kind, label)
	return err == nil
}

// assemble gives each person the faces whose crops survive. What is lost leaves no tombstone and counts as no
// edit, so a fleet puts it back rather than losing it too.
func (s *salvage) assemble(labels map[string]personLabel, crops map[string]ownedFace) {
	records := ledger{}
	for _, label := range labels {
		r := label.Record
		for _, f := range r.owned() {
			if _, intact := crops[f.ID]; !intact {
				r.Person, s.whole = r.without(f.ID), false
			}
		}
		records.add(r)
	}
	if !s.whole { // Otherwise a crop that nobody lists is from a change that was never committed.
		adoptCrops(records, crops)
		// A stale record may bear a name that has passed to someone else since.
		for _, ids := range rosterOf(records).contested {
			slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(labels[MarkOf(b)].Revision, labels[MarkOf(a)].Revision) })
			for _, id := range ids[1:] {
				records.add(nameless(*records[MarkOf(id)]))
			}
		}
	}
	found := rosterOf(records)
	for _, p := range found.sorted() {
		if len(p.Faces) == 0 && !s.whole {
			s.damage.Lost = append(s.damage.Lost, p.Name)
			for _, mark := range found.marksOf(p.ID) {
				delete(records, mark)
			}
		}
	}
	s.people = rosterOf(records)
	s.damage.Recovered = len(s.people.byID)
}

// adoptCrops gives crops that no record lists to their people.
func adoptCrops(records ledger, crops map[string]ownedFace) {
	for _, id := range slices.Sorted(maps.Keys(crops)) {
		f := crops[id]
		r := nameless(Record{Person: Person{ID: f.Person, Added: f.Added}})
		if known := records[MarkOf(f.Person)]; known != nil {
			r = *known
		}
		if r.lives() && !r.has(id) && !r.Removed(id) {
			r.Person = r.with(f)
			records.add(r)
		}
	}
}

// nameless gives a record a name that any other beats.
func nameless(r Record) Record {
	r.Name, r.Edits.Name = placeholderName(r.ID), -1
	return r
}

// placeholderName stands for a name that is lost, until the owner renames the person.
func placeholderName(id string) string { return "Recovered " + id }

// write copies what was found into a new database.
func (s *salvage) write(path, setAside string) (*store, error) {
	file, err := boltfile.Open(path, boltfile.Options{Init: initStore})
	if err != nil {
		return nil, err
	}
	fresh := &store{file: file}
	damage := s.damage
	damage.SetAside = setAside
	if err = s.copyFaces(fresh); err == nil {
		err = fresh.commit(change{records: s.people.records, standing: &standing{&damage, s.shared}})
	}
	if err != nil {
		return nil, errors.Join(err, fresh.close())
	}
	return fresh, nil
}

// copyFaces carries over the crops, and the templates of the model used last.
func (s *salvage) copyFaces(to *store) error {
	wanted := map[string]bool{}
	for _, f := range s.people.owned() {
		wanted[f.ID] = true
	}
	batch := change{templates: templates{}}
	if len(s.models) > 0 {
		batch.model = s.models[0]
	}
	for payload := range s.records {
		var (
			f ownedFace
			t templateLabel
		)
		if jpeg, err := decodePayload(payload, cropKind, &f); err == nil && wanted[f.ID] {
			batch.crops = append(batch.crops, storedCrop{face: f, jpeg: jpeg})
		}
		if body, err := decodePayload(payload, templateKind, &t); err == nil && wanted[t.Face] && t.Model == batch.model {
			batch.templates[t.Face] = decodeTemplate(body)
		}
		if len(batch.crops)+len(batch.templates) >= recordsPerCommit {
			if err := to.commit(batch); err != nil {
				return err
			}
			batch.crops, batch.templates = nil, templates{}
		}
	}
	return to.commit(batch)
}
