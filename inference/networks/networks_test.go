package networks_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"edged/inference/networks"
	"edged/inference/nn"
	"edged/inference/pack"
	"edged/internal/testkit/testmodel"
)

// The networks' known answers are checked in package nn, for each kind of processor.

func loadAll(files pack.Networks) error {
	g, err := networks.Read(files)
	graphs := []nn.Graph{g.Detector, g.Mesh, g.Embedder.Graph}
	if g.PictureCheck != nil {
		graphs = append(graphs, *g.PictureCheck)
	}
	for i := 0; err == nil && i < len(graphs); i++ {
		_, err = nn.Load(graphs[i])
	}
	return err
}

func TestAFileThatIsCutShortOrOfAnotherKindIsRefused(t *testing.T) {
	released, err := pack.Decode(testmodel.ReleasedFile(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, files := range []pack.Networks{testmodel.Pack(t).Networks, released.Networks} {
		for i, f := range files {
			for _, content := range [][]byte{{}, f.Content[:len(f.Content)/2], []byte("<!doctype html><title>Not found</title>")} {
				spoilt := slices.Clone(files)
				spoilt[i].Content = content
				role, _, _ := strings.Cut(strings.ReplaceAll(f.Name, "-", " "), ".")
				if _, err := networks.Read(spoilt); err == nil || !strings.Contains(err.Error(), "the "+role) {
					t.Errorf("%s of %d bytes: %v", f.Name, len(content), err)
				}
			}
		}
	}
}

// A file's structure lies near one of its ends. Whatever is changed there, reading must return.
func TestDamageGivesAnErrorOrANetwork(t *testing.T) {
	files, random, refused := testmodel.Pack(t).Networks, rand.New(rand.NewPCG(1, 2)), 0
	for trial := range 6 * len(files) {
		spoilt := slices.Clone(files)
		f := &spoilt[trial%len(files)]
		f.Content = slices.Clone(f.Content)
		for range 40 {
			at := random.IntN(30_000)
			if trial/len(files)%2 == 0 {
				at = len(f.Content) - 1 - at
			}
			f.Content[at] ^= 1 << random.IntN(8)
		}
		if loadAll(spoilt) != nil {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
