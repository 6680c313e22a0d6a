package train

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"edged/internal/photo"
)

// More photos of one person would let them outweigh the others.
const mostPhotos = 44

// person is one folder of photos.
type person struct {
	photos []string
	digest [sha256.Size]byte // of the photos' content and the seed: all that their samples depend on
	free   bool              // the terms allow their pixels in a pack
	source int               // which of the given folders they are in

	portraits []*portrait
}

func listPeople(o Options) ([]person, error) {
	var people []person
	for source, folder := range o.allFolders() {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		before := len(people)
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			if info, err := os.Stat(path); err != nil || !info.IsDir() || strings.HasPrefix(entry.Name(), ".") {
				continue
			}
			p, err := readPerson(path, o.Seed)
			if err != nil {
				return nil, err
			}
			if p.free, p.source = source < len(o.Free), source; len(p.photos) > 0 {
				people = append(people, p)
			}
		}
		if len(people) == before {
			return nil, fmt.Errorf("%s holds no people: it needs a folder of photos for each person", folder)
		}
	}
	return people, nil
}

func readPerson(folder string, seed uint64) (p person, err error) {
	all, err := photo.List(folder)
	if err != nil {
		return p, err
	}
	hash := sha256.New()
	hash.Write(binary.LittleEndian.AppendUint64(nil, seed))
	kept := min(len(all), mostPhotos)
	for i := range kept {
		path := all[i*len(all)/kept]
		content, err := os.ReadFile(path)
		if err != nil {
			return p, err
		}
		hash.Write(content)
		p.photos = append(p.photos, path)
	}
	hash.Sum(p.digest[:0])
	return p, nil
}

// random returns a generator that depends on this person alone, so the order of work does not change the result.
func (p *person) random(purpose byte) *rand.Rand {
	seed := p.digest
	seed[0] ^= purpose
	return rand.New(rand.NewChaCha8(seed))
}
