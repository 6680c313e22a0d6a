package pack

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/cespare/xxhash/v2"
)

// Format is the pack format that this binary writes and the newest it reads. Raise
// it also when the sections change their meaning: devices choose their download by it.
const Format = 3

// MaxSize bounds a pack file, in bytes. An update holds two models in memory,
// which a 512 MB board must survive.
const MaxSize = 96 << 20

// MaxVersion is the highest version, the same on 32-bit and 64-bit devices.
const MaxVersion = 1<<31 - 1

const (
	oldestFormat = 2
	magic        = "EDGEPACK"
	headerSize   = len(magic) + 4 + 4 + 8 // format, index length, index checksum
	maxIndexSize = 1 << 20
	maxSections  = 4096
)

// The reasons for which a file is not read.
var (
	ErrNotAPack    = errors.New("not an edged model pack")
	ErrNewerFormat = errors.New("the pack is in a newer format")
	ErrDamaged     = errors.New("the pack is damaged")
	ErrTooLarge    = fmt.Errorf("the pack is larger than the limit of %d MB", MaxSize>>20)
)

// contents is a container's index. The sections' bytes follow it, in order.
type contents struct {
	format   int
	Version  int       `json:"version"`
	Sections []section `json:"sections"`
}

type sectionKind string

const (
	kindNetwork sectionKind = "network"
	kindMatrix  sectionKind = "matrix"
	kindBlob    sectionKind = "blob"
)

type section struct {
	Kind      sectionKind `json:"kind"`
	Name      string      `json:"name"`
	Size      int         `json:"size"`
	Checksum  uint64      `json:"checksum,string"`
	Rows      int         `json:"rows,omitempty"`
	Cols      int         `json:"cols,omitempty"`
	Precision Precision   `json:"precision,omitempty"`
	Exponent  int         `json:"exponent,omitempty"`

	data []byte
}

func newSection(kind sectionKind, name string, data []byte) section {
	return section{Kind: kind, Name: name, Size: len(data), Checksum: xxhash.Sum64(data), data: data}
}

func (c contents) index() []byte {
	index, _ := json.Marshal(c) // Integers and strings always encode.
	return index
}

func (c contents) encode() []byte {
	index := c.index()
	header := binary.LittleEndian.AppendUint32([]byte(magic), uint32(c.format))
	header = binary.LittleEndian.AppendUint32(header, uint32(len(index)))
	header = binary.LittleEndian.AppendUint64(header, indexChecksum(index, uint32(c.format)))
	parts := [][]byte{header, index}
	for _, s := range c.Sections {
		parts = append(parts, s.data)
	}
	return bytes.Join(parts, nil)
}

// indexChecksum also covers the format, since one flipped bit turns 3 into 2.
func indexChecksum(index []byte, format uint32) uint64 {
	return xxhash.Sum64(index) + uint64(format-oldestFormat)
}

// parse reads the index and points each section at its bytes, without touching them.
func parse(file []byte) (contents, error) {
	index, body, err := splitIndex(file)
	if err != nil {
		return contents{}, err
	}
	c := contents{format: int(binary.LittleEndian.Uint32(file[len(magic):]))}
	if err := json.Unmarshal(index, &c); err != nil {
		return contents{}, damaged("its index is unreadable: %v", err)
	}
	if c.Version < 0 || c.Version > MaxVersion || len(c.Sections) > maxSections {
		return contents{}, damaged("it has version %d and %d sections", c.Version, len(c.Sections))
	}
	seen := make(map[[2]string]bool, len(c.Sections))
	for i := range c.Sections {
		s := &c.Sections[i]
		if s.Size < 0 || s.Size > len(body) {
			return contents{}, damaged("it is cut short in %s %q", s.Kind, s.Name)
		}
		key := [2]string{string(s.Kind), s.Name}
		if seen[key] {
			return contents{}, damaged("it holds %s %q twice", s.Kind, s.Name)
		}
		seen[key] = true
		s.data, body = body[:s.Size:s.Size], body[s.Size:]
	}
	if len(body) > 0 {
		return contents{}, damaged("%d stray bytes follow its last section", len(body))
	}
	return c, nil
}

func splitIndex(file []byte) (index, body []byte, err error) {
	switch {
	case !bytes.HasPrefix(file, []byte(magic)):
		return nil, nil, ErrNotAPack
	case len(file) > MaxSize:
		return nil, nil, ErrTooLarge
	case len(file) < headerSize:
		return nil, nil, damaged("it is cut short in its header")
	}
	fields, rest := file[len(magic):headerSize], file[headerSize:]
	format, size := binary.LittleEndian.Uint32(fields), binary.LittleEndian.Uint32(fields[4:])
	switch {
	case format > Format:
		return nil, nil, fmt.Errorf("%w (%d; this edged reads up to %d): upgrade edged first", ErrNewerFormat, format, Format)
	case format < oldestFormat || size > maxIndexSize:
		return nil, nil, damaged("its header is invalid")
	case int(size) > len(rest):
		return nil, nil, damaged("it is cut short in its index")
	case indexChecksum(rest[:size], format) != binary.LittleEndian.Uint64(fields[8:]):
		return nil, nil, damaged("its index does not match its checksum")
	}
	return rest[:size], rest[size:], nil
}

// parseChecked also reads every byte, to catch storage that has gone bad.
func parseChecked(file []byte) (contents, error) {
	c, err := parse(file)
	if err != nil {
		return contents{}, err
	}
	for _, s := range c.Sections {
		if xxhash.Sum64(s.data) != s.Checksum {
			return contents{}, damaged("%s %q does not match its checksum", s.Kind, s.Name)
		}
	}
	return c, nil
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}
