package standin

import (
	"fmt"
	"os"
	"path/filepath"

	"edged/inference/pack"
)

// File returns the pack, byte for byte as the release exported it. root is the repository's.
func File(root string) ([]byte, error) {
	files, _, err := Networks().Locate()
	if err != nil {
		return nil, fmt.Errorf("run `make stand-in`: %w", err)
	}
	released, err := os.ReadFile(filepath.Join(root, "inference", "builtin", "testdata", "released.bin"))
	if err != nil {
		return nil, err
	}
	trained, err := pack.DecodeTrained(released)
	return (&pack.Pack{Networks: files, Trained: trained}).Encode(), err
}
