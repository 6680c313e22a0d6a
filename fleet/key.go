package fleet

import (
	"bytes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/crypto/chacha20poly1305"
)

const (
	keyLabel = "edged-fleet-key-1:"
	keyBytes = 32
	// keyCheckBytes of the key's hash follow it, so that a mistyped key is refused rather than founding a fleet of its own.
	keyCheckBytes = 4

	messageFormat = 1
	// padding hides the length of a name.
	padding = 512
)

// Key is the secret that makes a fleet.
type Key struct {
	cipher cipher.AEAD
	naming []byte
}

// NewKeyFile returns the content of a file with a new key.
func NewKeyFile() []byte {
	secret := make([]byte, keyBytes)
	_, _ = rand.Read(secret) // It never fails.
	return fmt.Appendf(nil, "%s%x%x\n", keyLabel, secret, checkOf(secret))
}

func checkOf(secret []byte) []byte {
	sum := sha256.Sum256(secret)
	return sum[:keyCheckBytes]
}

// ReadKey reads a file that has NewKeyFile's content.
func ReadKey(path string) (*Key, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read fleet.key_file: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 1024))
	if err != nil {
		return nil, fmt.Errorf("cannot read fleet.key_file: %w", err)
	}
	digits, labelled := strings.CutPrefix(strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")), keyLabel)
	raw, err := hex.DecodeString(digits)
	if !labelled || err != nil || len(raw) != keyBytes+keyCheckBytes || !bytes.Equal(raw[keyBytes:], checkOf(raw[:keyBytes])) {
		return nil, fmt.Errorf("fleet.key_file %s is not a whole key from `edged fleet keygen`; copy it again", path)
	}
	derived, err := hkdf.Key(sha256.New, raw[:keyBytes], nil, "edged fleet 1", 2*keyBytes)
	if err != nil {
		return nil, err
	}
	sealer, err := chacha20poly1305.NewX(derived[:keyBytes])
	return &Key{cipher: sealer, naming: derived[keyBytes:]}, err
}

// tag stands for something in a topic. Without the key it says nothing.
func (k *Key) tag(parts ...string) []byte {
	mac := hmac.New(sha256.New, k.naming)
	mac.Write([]byte(strings.Join(parts, "/")))
	return mac.Sum(nil)[:12]
}

// seal binds a message to its topic, so that it cannot be replayed on another.
func (k *Key) seal(topic string, plain []byte) string {
	head := make([]byte, 1+k.cipher.NonceSize())
	head[0] = messageFormat
	_, _ = rand.Read(head[1:]) // It never fails.
	return string(k.cipher.Seal(head, head[1:], plain, []byte(topic)))
}

var errForeign = errors.New("the message is not this fleet's")

func (k *Key) open(topic, sealed string) ([]byte, error) {
	head := 1 + k.cipher.NonceSize()
	if len(sealed) < head || sealed[0] != messageFormat {
		return nil, errForeign
	}
	return k.cipher.Open(nil, []byte(sealed[1:head]), []byte(sealed[head:]), []byte(topic))
}

func (k *Key) sealJSON(topic string, value any) string {
	text, _ := json.Marshal(value) // Records have been stored as JSON, and a status always encodes.
	return k.seal(topic, append(text, strings.Repeat(" ", padding-len(text)%padding)...))
}

func (k *Key) openJSON(topic, sealed string, value any) error {
	text, err := k.open(topic, sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}
