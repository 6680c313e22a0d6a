package gallery

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"edged/internal/boltfile"
	"edged/internal/disk"
	"edged/internal/names"
)

// Recovery adds these to the database's name: for the damaged file, with a number, and for the one being written.
const (
	asideSuffix = ".damaged-"
	draftSuffix = ".recovering"
)

// setAside lists the damaged files that recovery has kept.
func (f *folder) setAside() (paths []string, err error) {
	entries, err := os.ReadDir(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), fileName+asideSuffix) {
			paths = append(paths, filepath.Join(f.path, entry.Name()))
		}
	}
	return paths, err
}

// erasure says what must not remain in the files that were set aside. They may
// be all that is left of someone else, so the rest of their intact records stay.
type erasure struct {
	everyone bool
	marks    []string // of people
	faces    []string // IDs
	// names also cover whoever had one when the file was damaged, and is not enrolled under another now.
	names []string
}

func (e *erasure) cover(r *Record) {
	e.marks, e.names = append(e.marks, r.Mark()), append(e.names, r.Name)
}

// eraseFromCopies applies an erasure to every copy that recovery left. enrolled are the people before it.
func (f *folder) eraseFromCopies(e erasure, enrolled *roster) error {
	paths, err := f.setAside()
	if err != nil {
		return err
	}
	unwanted := []string{f.database() + draftSuffix}
	for _, path := range paths {
		// A power cut during a recovery can leave the database itself under both names.
		keep := !e.everyone && !sameFile(path, f.database())
		if keep {
			if keep, err = e.sift(path, enrolled); err != nil {
				return disk.Explain(err)
			}
		}
		if !keep {
			unwanted = append(unwanted, path)
		}
	}
	for _, path := range unwanted {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return disk.Explain(err)
		}
	}
	return disk.SyncDir(f.path)
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// sift leaves in a file only the intact records that are known to be someone else's, and reports whether there are any.
func (e erasure) sift(path string, enrolled *roster) (anyoneLeft bool, err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return false, err
	}
	defer file.Close()
	found, err := takeStock(file)
	if err != nil {
		return false, err
	}
	erased := append(found.lostAs(enrolled, e.names...), e.marks...)
	stays := func(person, face string) bool {
		stays := person != "" && !slices.Contains(erased, MarkOf(person)) && !slices.Contains(e.faces, face)
		anyoneLeft = anyoneLeft || stays
		return stays
	}
	err = boltfile.Sift(file, func(payload []byte) bool {
		var (
			h header
			p personLabel
			f ownedFace
			t templateLabel
		)
		switch {
		case decodes(payload, headerKind, &h):
			return !slices.ContainsFunc(e.names, h.Damage.lists)
		case decodes(payload, personKind, &p):
			return stays(p.ID, "")
		case decodes(payload, cropKind, &f):
			return stays(f.Person, f.ID)
		}
		return decodes(payload, templateKind, &t) && stays(found.owners[t.Face], t.Face)
	})
	return anyoneLeft, err
}

// stock is whom the intact records of a damaged file belong to.
type stock struct {
	people []Record
	owners map[string]string // face ID to person ID
}

func takeStock(file *os.File) (stock, error) {
	info, err := file.Stat()
	if err != nil {
		return stock{}, err
	}
	found := stock{owners: map[string]string{}}
	for payload := range boltfile.Salvage(file, info.Size()) {
		var (
			p personLabel
			f ownedFace
		)
		if decodes(payload, personKind, &p) {
			found.people = append(found.people, p.Record)
			for _, f := range p.owned() {
				found.owners[f.ID] = p.ID
			}
		} else if decodes(payload, cropKind, &f) {
			found.owners[f.ID] = f.Person
		}
	}
	return found, nil
}

// lostAs returns the marks of those who had a name and are not enrolled.
func (s stock) lostAs(enrolled *roster, wanted ...string) (marks []string) {
	for _, p := range s.people {
		if p.lives() && !enrolled.records[p.Mark()].lives() && names.Contain(wanted, p.Name) {
			marks = append(marks, p.Mark())
		}
	}
	return marks
}

// tombstones erases those who had a name and are not enrolled, so that a fleet does not put them back.
func (s stock) tombstones(enrolled *roster, name string, local bool) ledger {
	found, stones := ledger{}, ledger{}
	for _, r := range s.people {
		found.add(r)
	}
	lost := s.lostAs(enrolled, name)
	for mark, r := range found {
		if enrolled.records[mark] == nil && (slices.Contains(lost, mark) || slices.Contains(lost, found.root(mark))) {
			stones.add(r.tombstone(local))
		}
	}
	return stones
}

// stockAside lists the people in all files that were set aside.
func (f *folder) stockAside() (all stock, err error) {
	paths, err := f.setAside()
	if err != nil {
		return all, err
	}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return all, err
		}
		found, err := takeStock(file)
		if err = errors.Join(err, file.Close()); err != nil {
			return all, err
		}
		all.people = append(all.people, found.people...)
	}
	return all, nil
}
