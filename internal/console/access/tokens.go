package access

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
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

// Tokens returns the current tokens. They are made on first use, and again when the file is
// damaged or was made on another board. Each call reads the file, so a renewal counts at once.
func (k Keys) Tokens() (Tokens, error) {
	if tokens, ok, err := k.readTokens(); ok || err != nil {
		return tokens, err
	}
	return k.makeTokens(false)
}

// RenewTokens replaces both tokens, which signs everyone out.
func (k Keys) RenewTokens() (Tokens, error) { return k.makeTokens(true) }

func (k Keys) readTokens() (tokens Tokens, usable bool, err error) {
	content, err := os.ReadFile(k.tokensPath())
	if errors.Is(err, fs.ErrNotExist) {
		return Tokens{}, false, nil
	}
	if err != nil {
		return Tokens{}, false, storageError(err)
	}
	var stored storedTokens
	usable = json.Unmarshal(content, &stored) == nil &&
		stored.Version == tokensVersion && stored.Board == boardMark(k.Board) &&
		len(stored.Console) >= minTokenLength && len(stored.Metrics) >= minTokenLength
	return stored.Tokens, usable, nil
}

func (k Keys) makeTokens(renew bool) (Tokens, error) {
	lock, err := lockFolder(k.DataDir)
	if err != nil {
		return Tokens{}, storageError(err)
	}
	defer lock.Close()
	if tokens, madeMeanwhile, _ := k.readTokens(); madeMeanwhile && !renew {
		return tokens, nil
	}
	tokens := Tokens{Console: rand.Text(), Metrics: rand.Text()}
	content, err := json.Marshal(storedTokens{tokensVersion, boardMark(k.Board), tokens})
	if err != nil {
		return Tokens{}, err
	}
	if err := writePrivate(k.tokensPath(), content); err != nil {
		return Tokens{}, storageError(err)
	}
	return tokens, nil
}
