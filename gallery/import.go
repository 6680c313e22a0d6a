package gallery

import (
	"context"
	"errors"
	"io"
	"slices"

	"edged/internal/picture"
)

const importBytesPerCommit = 4 << 20

// ImportOptions say how to import.
type ImportOptions struct {
	// Replace makes the gallery match the file. Otherwise the file is merged
	// in: nothing is removed, and people here keep their names.
	Replace bool
	// Progress follows the computing of templates.
	Progress Progress
}

// Imported says what an import did to the people.
type Imported struct {
	Added     int      `json:"added"`
	Updated   int      `json:"updated"`
	Unchanged int      `json:"unchanged"`
	Removed   []Person `json:"removed,omitempty"`
}

// Import reads an export. The people change in one commit or, after any
// failure, not at all. With a model it then calls Rebuild; an error of that
// comes with the result, because the import stands.
func (g *Gallery) Import(ctx context.Context, r io.Reader, o ImportOptions) (result Imported, err error) {
	in, err := newExportReader(r)
	if err != nil {
		return Imported{}, err
	}
	err = g.change(func(s state) error {
		im := importer{before: s, people: s.people.clone(), replace: o.Replace}
		if o.Replace {
			im.people = newRoster()
		}
		if err := im.readAll(ctx, in); err != nil {
			if im.staged {
				// Should this fail too, the next erasure sweeps them up.
				_ = s.save(change{keepOnly: s.people})
			}
			return err
		}
		var c change
		c, result = im.difference()
		s.people = im.people
		if !o.Replace {
			return g.commit(s, c)
		}
		s.damage = nil // The gallery is now what the owner says it should be.
		return g.erase(s, c)
	})
	if err != nil {
		return Imported{}, err
	}
	return result, g.Rebuild(ctx, o.Progress)
}

// importer stores crops as they come, so that memory stays small. They count
// for nothing until the last commit gives them to people.
type importer struct {
	before  state
	people  *roster // as they will be
	replace bool

	crops     []storedCrop // not stored yet
	cropBytes int
	staged    bool // whether any are stored
}

func (im *importer) readAll(ctx context.Context, in *exportReader) error {
	for ctx.Err() == nil {
		p, crops, err := in.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = im.take(p, crops)
		}
		if err == nil && im.cropBytes >= importBytesPerCommit {
			err = im.before.save(change{crops: im.crops})
			im.crops, im.cropBytes, im.staged = nil, 0, true
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// take merges a person of the file with the one who has their ID, or else their name.
func (im *importer) take(incoming Person, crops []storedCrop) error {
	p, known := im.people.byID[incoming.ID]
	if !known {
		if p, known = im.people.named(incoming.Name); !known {
			p = Person{ID: incoming.ID, Name: incoming.Name, Added: incoming.Added}
		} else if err := im.checkNamesake(p, crops[len(crops)-1].jpeg); err != nil {
			return err
		}
	}
	for _, crop := range crops {
		f := newFace(p.ID, crop.face.Counter, crop.jpeg, crop.face.Added)
		if p.has(f.ID) {
			continue
		}
		p = p.with(f)
		if im.before.people.has(f) {
			continue
		}
		if _, err := decodeImported(incoming, crop.jpeg); err != nil {
			return err
		}
		im.crops = append(im.crops, storedCrop{face: f, jpeg: crop.jpeg})
		im.cropBytes += len(crop.jpeg)
	}
	return im.people.admit(p)
}

func decodeImported(p Person, jpeg []byte) (*picture.Picture, error) {
	crop, err := decodeCrop(jpeg)
	if err != nil {
		return nil, badExport("a photo of %q cannot be read: %v", p.Name, err)
	}
	return crop, nil
}

// checkNamesake keeps two people who share a name from becoming one.
func (im *importer) checkNamesake(p Person, stored []byte) error {
	if im.before.model == nil {
		return nil
	}
	crop, err := decodeImported(p, stored)
	if err != nil {
		return err
	}
	d, err := im.before.model.DescribeCrop(crop)
	if err != nil {
		return nil //nolint:nilerr // Without a face there is nothing to mix up.
	}
	other, err := im.before.isSomeoneElse(p, d, nil)
	if err == nil && other {
		return refuse(ErrNameTaken, "%q in the file does not look like the person of that name here; rename the one here and import again", p.Name)
	}
	return err
}

// difference returns the change that leads from the old people to the new.
func (im *importer) difference() (c change, result Imported) {
	c.crops = im.crops
	sameID := func(a, b ownedFace) bool { return a.ID == b.ID }
	for _, p := range im.people.sorted() {
		switch old, known := im.before.people.byID[p.ID]; {
		case !known:
			result.Added++
		case old.Name != p.Name || !slices.EqualFunc(old.owned(), p.owned(), sameID):
			result.Updated++
		default:
			result.Unchanged++
			im.people.put(old)
			continue
		}
		c.people = append(c.people, p)
	}
	for _, old := range im.before.people.sorted() {
		if _, kept := im.people.byID[old.ID]; !kept {
			c.remove, result.Removed = append(c.remove, old.ID), append(result.Removed, old)
		}
	}
	return c, result
}
