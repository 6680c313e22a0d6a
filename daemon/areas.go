package daemon

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"edged/configs"
	"edged/internal/area"
	"edged/internal/disk"
)

const areasFormat = 1

// drawing is what the owner drew in the console, and what the settings said at the time.
// When the settings say something else, they are the newer word and the drawing no longer counts.
type drawing struct {
	Drawn    area.Set `json:"drawn"`
	Replaces area.Set `json:"replaces"`
}

type areasFile struct {
	Format  int                `json:"format"`
	Cameras map[string]drawing `json:"cameras"`
}

// areaStore keeps the console's drawings across restarts.
type areaStore struct {
	path string

	mu       sync.Mutex
	drawings map[string]drawing
}

// loadAreas returns a usable store also with an error, which then says why it is empty.
func loadAreas(dataDir string) (*areaStore, error) {
	store := &areaStore{path: filepath.Join(dataDir, "areas.json"), drawings: map[string]drawing{}}
	text, err := os.ReadFile(store.path)
	if errors.Is(err, fs.ErrNotExist) {
		return store, nil
	}
	var file areasFile
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	if err == nil && file.Format != areasFormat {
		err = fmt.Errorf("it has format %d", file.Format)
	}
	for _, saved := range file.Cameras {
		if err == nil {
			err = configs.CheckShapes(saved.Drawn)
		}
	}
	if err != nil {
		return store, fmt.Errorf("the zones and masks in %s cannot be read (%w); draw them again in the console", store.path, err)
	}
	maps.Copy(store.drawings, file.Cameras)
	return store, nil
}

func (s *areaStore) of(camera configs.Camera) area.Set {
	s.mu.Lock()
	defer s.mu.Unlock()
	configured := area.Set{Zones: camera.Zones, Masks: camera.Masks}
	if saved, ok := s.drawings[camera.Name]; ok && saved.Replaces.Equal(configured) {
		return saved.Drawn
	}
	return configured
}

func (s *areaStore) save(camera configs.Camera, drawn area.Set) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	drawings := maps.Clone(s.drawings)
	drawings[camera.Name] = drawing{Drawn: drawn, Replaces: area.Set{Zones: camera.Zones, Masks: camera.Masks}}
	text, err := json.Marshal(areasFile{areasFormat, drawings})
	if err == nil {
		err = disk.WriteFile(s.path, text, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot save the zones and masks: %w", err)
	}
	s.drawings = drawings
	return nil
}
