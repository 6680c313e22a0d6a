package pack

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Networks are the files of the pretrained networks, as their makers publish them.
type Networks []File

// File is one of them, under the name that says its role and format.
type File struct {
	Name    string
	Content []byte
}

// Find returns a file's content, or nil.
func (n Networks) Find(name string) []byte {
	if i := slices.IndexFunc(n, func(f File) bool { return f.Name == name }); i >= 0 {
		return n[i].Content
	}
	return nil
}

// Trained is the part of a pack that training produces.
type Trained struct {
	Format   int // Of the file that it came from, and is written as. Zero is the newest.
	Version  int // Rises with each release of a model.
	Matrices map[string]Matrix
	Blobs    map[string][]byte
	// Release, if set, lets the matrices' bytes leave memory until they are read again.
	Release func()
}

// Pack is a whole model: the unit of an update.
type Pack struct {
	Networks
	Trained
	// Lent are networks that the pack predates. They are no part of its file or its ID.
	Lent Networks
}

// DecodeTrained reads what [Trained.Encode] wrote. It trusts the matrices, which it neither copies nor reads.
func DecodeTrained(file []byte) (Trained, error) {
	c, err := parse(file)
	if err != nil {
		return Trained{}, err
	}
	return c.trained()
}

// Encode returns the trained part as a file. Equal content gives equal bytes.
func (t Trained) Encode() []byte { return t.contents().encode() }

// Encode returns the pack as a file. Equal content gives equal bytes.
func (p *Pack) Encode() []byte { return p.contents().encode() }

// Decode reads what [Pack.Encode] wrote.
func Decode(file []byte) (*Pack, error) {
	c, err := parseChecked(file)
	if err != nil {
		return nil, err
	}
	var networks Networks
	for _, s := range c.Sections {
		if s.Kind == kindNetwork {
			networks = append(networks, File{s.Name, s.data})
		}
	}
	if len(networks) == 0 {
		return nil, fmt.Errorf("%w: it lacks the networks", ErrNotAPack)
	}
	trained, err := c.trained()
	if err != nil {
		return nil, err
	}
	return &Pack{Networks: networks, Trained: trained}, nil
}

// Open reads and decodes a pack file.
func Open(path string) (*Pack, error) {
	file, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	p, err := Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// ReadFile returns the bytes of a pack file, unparsed, if it is within [MaxSize].
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file: name the pack itself", path)
	case info.Size() > MaxSize:
		return nil, fmt.Errorf("%s: %w", path, ErrTooLarge)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	file := make([]byte, info.Size())
	if _, err := io.ReadFull(f, file); err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return file, nil
}

// ID names the pack's version and content, as in "3-9f1c0a7e5b2d4c68". It uses
// the matrices' recorded checksums and reads only the networks and blobs, which
// takes about a millisecond. It tells packs apart; it does not authenticate them.
func (p *Pack) ID() string {
	return fmt.Sprintf("%d-%016x", p.Version, xxhash.Sum64(p.contents().index()))
}

func (p *Pack) contents() contents {
	c := p.Trained.contents()
	for i, f := range p.Networks {
		c.Sections = slices.Insert(c.Sections, i, newSection(kindNetwork, f.Name, f.Content))
	}
	return c
}

func (t Trained) contents() contents {
	c := contents{format: cmp.Or(t.Format, Format), Version: t.Version}
	for _, name := range slices.Sorted(maps.Keys(t.Matrices)) {
		c.Sections = append(c.Sections, t.Matrices[name].section(name))
	}
	for _, name := range slices.Sorted(maps.Keys(t.Blobs)) {
		c.Sections = append(c.Sections, newSection(kindBlob, name, t.Blobs[name]))
	}
	return c
}

func (c contents) trained() (Trained, error) {
	t := Trained{Format: c.format, Version: c.Version, Matrices: map[string]Matrix{}, Blobs: map[string][]byte{}}
	for _, s := range c.Sections {
		switch s.Kind {
		case kindNetwork:
		case kindBlob:
			t.Blobs[s.Name] = slices.Clone(s.data) // A model keeps its blobs, which would otherwise hold the whole file in memory.
		case kindMatrix:
			m, err := s.matrix()
			if err != nil {
				return Trained{}, err
			}
			t.Matrices[s.Name] = m
		default:
			return Trained{}, damaged("section %q is of the unknown kind %q", s.Name, s.Kind)
		}
	}
	return t, nil
}
