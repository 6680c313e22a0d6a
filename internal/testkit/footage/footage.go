// Package footage writes short, easy camera input, for tests of what happens after recognition.
package footage

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"edged/internal/people"
	"edged/internal/picture"
)

// At the ten frames a second of a folder, the gap is long enough to end a visit.
const framesInView, framesBetween = 12, 18

// Write fills dir with 0000.jpg and onwards, in which each visitor in turn smiles at the camera and leaves.
// Without visitors the scene stays empty.
func Write(dir string, visitors ...people.Person) error {
	empty, err := picture.NewGrey(people.Side, people.Side).YCbCr420().JPEG(80)
	if err != nil {
		return err
	}
	frames := [][]byte{empty}
	for _, visitor := range visitors {
		frames = append(frames, slices.Repeat([][]byte{visitor.JPEG(people.Smiling)}, framesInView)...)
		frames = append(frames, slices.Repeat([][]byte{empty}, framesBetween)...)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for i, frame := range frames {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%04d.jpg", i)), frame, 0o644); err != nil {
			return err
		}
	}
	return nil
}
