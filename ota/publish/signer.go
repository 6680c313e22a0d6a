package publish

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"aead.dev/minisign"

	"edged/internal/disk"
	"edged/ota/signed"
)

// Signer holds a secret key.
type Signer struct{ key minisign.PrivateKey }

// GenerateKey writes a new secret key to path, encrypted unless the password
// is empty, and its public key to path.pub. It overwrites neither.
func GenerateKey(path, password string) (Signer, error) {
	public, secret, err := minisign.GenerateKey(rand.Reader)
	if err != nil {
		return Signer{}, err
	}
	secretText, err := secret.MarshalText()
	if password != "" {
		secretText, err = minisign.EncryptKey(password, secret)
	}
	if err != nil {
		return Signer{}, err
	}
	publicText, err := public.MarshalText()
	if err != nil {
		return Signer{}, err
	}
	if err := createKeyFile(path, secretText, 0o600); err != nil {
		return Signer{}, err
	}
	if err := createKeyFile(path+".pub", publicText, 0o644); err != nil {
		_ = os.Remove(path) // Half a pair would block the next attempt.
		return Signer{}, err
	}
	return Signer{secret}, nil
}

func createKeyFile(path string, text []byte, mode fs.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and a key is never overwritten: choose another name", path)
	}
	if err != nil {
		return err
	}
	_, err = f.Write(append(text, '\n'))
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		_ = os.Remove(path)
		return err
	}
	return nil
}

// OpenSigner reads a secret key. It asks for the password only if the key has one.
func OpenSigner(path string, password func() (string, error)) (Signer, error) {
	text, err := disk.ReadAtMost(path, signed.MaxSignatureSize)
	if err != nil {
		return Signer{}, fmt.Errorf("cannot read the secret key: %w", err)
	}
	text = bytes.TrimSpace(text)
	var s Signer
	if !minisign.IsEncrypted(text) {
		if err := s.key.UnmarshalText(text); err != nil {
			return Signer{}, fmt.Errorf("%s is not a secret key: name the file from `edged model keygen` that has no .pub ending", path)
		}
		return s, nil
	}
	phrase, err := password()
	if err != nil {
		return Signer{}, err
	}
	if s.key, err = minisign.DecryptKey(phrase, text); err != nil {
		return Signer{}, fmt.Errorf("the password does not open %s", path)
	}
	return s, nil
}

// PublicKey returns the key to list in updates.keys.
func (s Signer) PublicKey() minisign.PublicKey {
	public, _ := s.key.Public().(minisign.PublicKey)
	return public
}

// Sign returns a signature of file in minisign's prehashed form.
func (s Signer) Sign(file []byte) []byte {
	reader := minisign.NewReader(bytes.NewReader(file))
	_, _ = io.Copy(io.Discard, reader) // Reading memory cannot fail.
	return reader.Sign(s.key)
}

// WriteSignature signs file, which is the content of path, and puts the signature beside it.
func (s Signer) WriteSignature(path string, file []byte) error {
	return writeFile(path+signed.SignatureSuffix, s.Sign(file))
}
