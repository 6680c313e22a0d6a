package access

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"edged/internal/disk"
)

const (
	tokensVersion  = 1
	minTokenLength = 26 // as from rand.Text: 130 random bits
)

// Tokens are the console's secrets.
type Tokens struct {
	// Console opens everything.
	Console string `json:"console"`
	// Metrics opens only /metrics.
	Metrics string `json:"metrics"`
}

type storedTokens struct {
	Version int    `json:"version"`
	Board   string `json:"board"`
	Tokens
}

// Keys reads and makes the secrets of one data folder on one board.
type Keys struct {
	DataDir string
	// Board is any text that stays the same on this board and differs on others.
	Board string
}

func (k Keys) tokensPath() string { return filepath.Join(folderIn(k.DataDir), "tokens.json") }

// Tokens returns this board's tokens. They are made on first use, and again when the file is
// damaged or was made on another board.
func (k Keys) Tokens() (Tokens, error) {
	if stored, err := k.readTokens(); k.fits(stored) || err != nil {
		return stored.Tokens, err
	}
	return k.makeTokens(false)
}

// Latest is for a running daemon, whose card cannot have moved since it called [Keys.Tokens]. It
// returns whatever `edged token` made last, so that a renewal counts at once.
func (k Keys) Latest() (Tokens, error) {
	if stored, _ := k.readTokens(); stored.sound() {
		return stored.Tokens, nil
	}
	return k.Tokens()
}

// RenewTokens replaces both tokens, which signs everyone out.
func (k Keys) RenewTokens() (Tokens, error) { return k.makeTokens(true) }

func (s storedTokens) sound() bool {
	return s.Version == tokensVersion && len(s.Console) >= minTokenLength && len(s.Metrics) >= minTokenLength
}

func (k Keys) fits(s storedTokens) bool { return s.sound() && s.Board == boardMark(k.Board) }

// readTokens gives no tokens, and no error, for a missing or damaged file.
func (k Keys) readTokens() (stored storedTokens, err error) {
	content, err := os.ReadFile(k.tokensPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return stored, storageError(err)
	}
	_ = json.Unmarshal(content, &stored) // What does not parse is not sound.
	return stored, nil
}

func (k Keys) makeTokens(renew bool) (Tokens, error) {
	lock, err := lockFolder(k.DataDir)
	if err != nil {
		return Tokens{}, storageError(err)
	}
	defer lock.Close()
	if meanwhile, _ := k.readTokens(); k.fits(meanwhile) && !renew {
		return meanwhile.Tokens, nil
	}
	tokens := Tokens{Console: rand.Text(), Metrics: rand.Text()}
	content, err := json.Marshal(storedTokens{tokensVersion, boardMark(k.Board), tokens})
	if err != nil {
		return Tokens{}, err
	}
	if err := disk.WriteFile(k.tokensPath(), content, 0o600); err != nil {
		return Tokens{}, storageError(err)
	}
	return tokens, nil
}
