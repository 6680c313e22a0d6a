package capture

import (
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"edged/internal/photo"
)

// folder plays photos as frames.
type folder struct {
	paths []string
	fps   float64
}

func openFolder(dir string, fps float64) (driver, error) {
	paths, err := photo.List(dir)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, errors.New("the folder holds no images")
	}
	sortByNumber(paths)
	return &folder{paths: paths, fps: fps}, nil
}

// sortByNumber sorts as a file manager does: frame2 comes before Frame10.
func sortByNumber(paths []string) {
	number := regexp.MustCompile(`[0-9]+`)
	keys := make(map[string]string, len(paths))
	for _, path := range paths {
		keys[path] = number.ReplaceAllStringFunc(strings.ToLower(filepath.Base(path)), func(digits string) string {
			return strings.Repeat("0", max(0, 20-len(digits))) + digits
		})
	}
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(keys[a], keys[b]) })
}

func (f *folder) next(p *packet) error {
	if len(f.paths) == 0 {
		return io.EOF
	}
	p.layout, p.path, f.paths = layout{format: formatFile}, f.paths[0], f.paths[1:]
	return nil
}

func (f *folder) rate() float64 { return f.fps }

func (f *folder) Close() error { return nil }
