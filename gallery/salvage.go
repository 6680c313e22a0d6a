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
		case decodes(payload, personKind, &p) && p.Revision >= labels[p.ID].Revision:
			labels[p.ID] = p
		case decodes(payload, cropKind, &f):
			crops[f.ID] = f
		}
	}
	if err := newest.checkFormat(); err != nil {
		return nil, err
	}
	found := &salvage{records: records, people: newRoster(), models: newest.Models}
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

// assemble gives each person the faces whose crops survive.
func (s *salvage) assemble(labels map[string]personLabel, crops map[string]ownedFace) {
	people := map[string]Person{}
	for id, label := range labels {
		p := label.Person
		for _, f := range p.owned() {
			if _, intact := crops[f.ID]; !intact {
				p, s.whole = p.without(f.ID), false
			}
		}
		people[id] = p
	}
	if !s.whole { // Otherwise a crop that nobody lists is from a change that was never committed.
		for _, id := range slices.Sorted(maps.Keys(crops)) {
			f := crops[id]
			p, known := people[f.Person]
			if !known {
				p = Person{ID: f.Person, Name: placeholderName(f.Person), Added: f.Added}
			}
			if !p.has(id) {
				people[p.ID] = p.with(f)
			}
		}
	}
	// A stale record may bear a name that has passed to someone else since.
	newestFirst := func(a, b Person) int {
		return cmp.Or(cmp.Compare(labels[b.ID].Revision, labels[a.ID].Revision), cmp.Compare(a.ID, b.ID))
	}
	for _, p := range slices.SortedFunc(maps.Values(people), newestFirst) {
		if _, taken := s.people.named(p.Name); taken {
			p.Name = placeholderName(p.ID)
		}
		if len(p.Faces) == 0 {
			s.damage.Lost = append(s.damage.Lost, p.Name)
		} else {
			s.people.put(p)
		}
	}
	s.damage.Recovered = len(s.people.byID)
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
		err = fresh.commit(change{people: s.people.sorted(), report: func(*Damage) *Damage { return &damage }})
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
