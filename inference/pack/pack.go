package pack

import (
	_ "embed" // For the trained part of the built-in pack.
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/cespare/xxhash/v2"
)

//go:embed trained.bin
var builtInTrained []byte

// Trained is the part of a pack that training produces.
type Trained struct {
	Version  int // Rises with each release of a model.
	Matrices map[string]Matrix
	Blobs    map[string][]byte
}

// Pack is a whole model: the unit of an update.
type Pack struct {
	Networks
	Trained
}

// BuiltIn joins the networks with the trained part in the binary, whose
// matrices it neither copies nor reads.
func BuiltIn(networks Networks) (*Pack, error) {
	c, err := parse(builtInTrained)
	if err != nil {
		return nil, fmt.Errorf("the built-in model: %w", err)
	}
	trained, err := c.trained()
	if err != nil {
		return nil, fmt.Errorf("the built-in model: %w", err)
	}
	return &Pack{Networks: networks, Trained: trained}, nil
}

// BuiltInVersion is the version of the built-in pack. It needs no networks.
func BuiltInVersion() (int, error) {
	c, err := parse(builtInTrained)
	return c.Version, err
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
	networks, err := c.networks()
	if err != nil {
		return nil, err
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
	c.Sections = append(p.Networks.contents().Sections, c.Sections...)
	return c
}

func (t Trained) contents() contents {
	c := contents{Version: t.Version}
	for _, name := range slices.Sorted(maps.Keys(t.Matrices)) {
		c.Sections = append(c.Sections, t.Matrices[name].section(name))
	}
	for _, name := range slices.Sorted(maps.Keys(t.Blobs)) {
		c.Sections = append(c.Sections, newSection(kindBlob, name, t.Blobs[name]))
	}
	return c
}

func (c contents) trained() (Trained, error) {
	t := Trained{Version: c.Version, Matrices: map[string]Matrix{}, Blobs: map[string][]byte{}}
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
