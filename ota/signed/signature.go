package signed

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"aead.dev/minisign"

	"edged/internal/disk"
)

// SignatureSuffix ends the name of the signature that lies beside a file.
const SignatureSuffix = ".minisig"

// MaxSignatureSize bounds a signature or key file, in bytes.
const MaxSignatureSize = 4 << 10

// Keys are the public keys whose signatures are trusted.
type Keys []minisign.PublicKey

// ParseKeys reads minisign public keys: each a .pub file's text, or its last line.
func ParseKeys(texts []string) (Keys, error) {
	keys := make(Keys, len(texts))
	for i, text := range texts {
		if err := keys[i].UnmarshalText([]byte(strings.TrimSpace(text))); err != nil {
			return nil, fmt.Errorf("key %d is not a minisign public key: use the line of the .pub file that begins with RW", i+1)
		}
	}
	return keys, nil
}

// Verify checks the signature of a file, called what in errors, and returns the signing key's ID.
func (keys Keys) Verify(what string, file, signature []byte) (string, error) {
	var parsed minisign.Signature
	if len(signature) == 0 {
		return "", Refuse("%s is not signed: its %s file is missing or empty", what, SignatureSuffix)
	}
	if len(signature) > MaxSignatureSize || parsed.UnmarshalText(signature) != nil {
		return "", Refuse("the signature of %s is not a minisign signature: sign it again with `edged model sign`", what)
	}
	for _, key := range keys {
		if key.ID() != parsed.KeyID {
			continue
		}
		if !minisign.Verify(key, file, signature) {
			return "", Refuse("%s does not match its signature: it was changed or cut short after signing", what)
		}
		return KeyID(key.ID()), nil
	}
	return "", Refuse("%s is signed with the key %s, which is not trusted: list its public key in updates.keys if it is yours", what, KeyID(parsed.KeyID))
}

// KeyID writes a key's ID as minisign does.
func KeyID(id uint64) string { return fmt.Sprintf("%X", id) }

// ReadSignature reads the signature beside a file. It is empty if there is none.
func ReadSignature(path string) ([]byte, error) {
	signature, err := disk.ReadAtMost(path+SignatureSuffix, MaxSignatureSize+1)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return signature, err
}
