package signed

import (
	"errors"

	"edged/internal/refusal"
)

// ErrRefused matches every error that lies with a pack, a manifest or a
// request, as opposed to the network or the disk.
var ErrRefused = errors.New("refused")

// Refuse is fmt.Errorf for an [ErrRefused].
func Refuse(format string, a ...any) error { return refusal.New(ErrRefused, format, a...) }
