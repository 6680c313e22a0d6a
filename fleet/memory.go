package fleet

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"edged/internal/disk"
)

const (
	memoryName   = "fleet.json"
	memoryFormat = 1
)

// memory is what a device keeps of its fleet. Without it, a broker that was wiped would make a device
// that is switched off vanish from the receipts.
type memory struct {
	Format int `json:"format"`
	// Fleet is the fleet's part of the topics. Under another key, the devices must be heard anew.
	Fleet   string   `json:"fleet"`
	Devices []status `json:"devices"`
	// Withdrawn are the marks of those whose entities Home Assistant is known to have dropped.
	Withdrawn []string `json:"withdrawn,omitempty"`
}

var errNewerMemory = errors.New("it is from a newer edged")

func readMemory(path, fleet string) (memory, error) {
	var m memory
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	switch {
	case m.Format > memoryFormat:
		return memory{}, fmt.Errorf("cannot read %s: %w", path, errNewerMemory)
	case errors.Is(err, fs.ErrNotExist) || err == nil && m.Fleet != fleet:
		return memory{}, nil
	case err != nil:
		return memory{}, err
	}
	return m, nil
}

func (m memory) write(path string) error {
	m.Format = memoryFormat
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return disk.WriteFile(path, text, 0o600)
}
