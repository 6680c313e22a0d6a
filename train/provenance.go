package train

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime/debug"

	"edged/inference/pack"
)

// ProvenanceBlob is the blob of a pack that holds its Provenance, as JSON.
const ProvenanceBlob = "provenance"

// Provenance is what made a pack.
type Provenance struct {
	Commit   string            `json:"commit,omitempty"`
	Modified bool              `json:"modified,omitempty"` // the checkout had changes beyond the commit
	Seed     uint64            `json:"seed"`
	Lessons  int               `json:"lessons"`
	Networks map[string]string `json:"networks"` // SHA-256 by file
	Data     []DataSet         `json:"data"`
}

// DataSet is one of the folders, without its path.
type DataSet struct {
	Name   string `json:"name"`
	Free   bool   `json:"free,omitempty"`
	People int    `json:"people"`
	// SHA256 is over each person's SHA-256, in order, of the seed and their photos.
	SHA256 string `json:"sha256"`
}

func provenanceOf(o Options, files pack.Networks, people []person) ([]byte, error) {
	p := Provenance{Seed: o.Seed, Lessons: o.Lessons, Networks: map[string]string{}}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "vcs.revision" {
				p.Commit = s.Value
			}
			p.Modified = p.Modified || s.Key == "vcs.modified" && s.Value == "true"
		}
	}
	for _, f := range files {
		p.Networks[f.Name] = fmt.Sprintf("%x", sha256.Sum256(f.Content))
	}
	for source, folder := range o.allFolders() {
		set, hash := DataSet{Name: filepath.Base(folder), Free: source < len(o.Free)}, sha256.New()
		for _, who := range people {
			if who.source == source {
				set.People++
				hash.Write(who.digest[:])
			}
		}
		set.SHA256 = hex.EncodeToString(hash.Sum(nil))
		p.Data = append(p.Data, set)
	}
	return json.Marshal(p)
}
