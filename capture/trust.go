package capture

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"edged/configs"
	"edged/internal/dial"
	"edged/internal/disk"
)

// Trust remembers the certificate that each rtsps camera showed at its first connection.
type Trust struct {
	// Data is the data folder. Without one, nothing is remembered.
	Data     string
	ReadOnly bool
}

// pinned is the file that is kept for each host and port.
type pinned struct {
	Version     int                 `json:"version"`
	Fingerprint configs.Fingerprint `json:"fingerprint"`
}

const pinnedVersion = 1

var errCertificate = errors.New("its certificate is not trusted")

func explainConnection(err error) error {
	if errors.Is(err, errCertificate) {
		return err
	}
	return fmt.Errorf("%v; check the address, and that the camera is on", err) //nolint:errorlint // an EOF here does not end a replay
}

// dialTLS connects to a camera whose certificate has the confirmed fingerprint. If there is none, it must be one that
// the system trusts or, given firstUse, the one that the camera showed first. Nothing has been sent by then.
func dialTLS(ctx context.Context, address string, confirmed configs.Fingerprint, firstUse *Trust) (net.Conn, error) {
	conn, seen, err := handshake(ctx, address)
	if err != nil {
		return nil, err
	}
	trusted := seen.Fingerprint.Equal(confirmed)
	if confirmed == "" {
		trusted = seen.Vouched
	}
	if confirmed == "" && firstUse != nil {
		// A certificate that is vouched for is kept too, or an impostor's could later pass as the first.
		confirmed, err = firstUse.first(address, seen.Fingerprint)
		trusted = trusted || seen.Fingerprint.Equal(confirmed)
	}
	switch {
	case trusted:
		return conn, nil
	case err != nil:
		err = fmt.Errorf("%w, since %w", errCertificate, err)
	case confirmed != "":
		err = fmt.Errorf("%w: it has changed, as after a reset, or another device is posing as the camera", errCertificate)
	default:
		err = errCertificate
	}
	_ = conn.Close()
	return nil, fmt.Errorf("%w; %s", err, seen.Advice())
}

// Certificate is what a camera showed.
type Certificate struct {
	Fingerprint configs.Fingerprint
	// Vouched is true if an authority that the system trusts has issued it for the camera's name.
	Vouched bool
}

// Advice tells the owner how to confirm the certificate.
func (c Certificate) Advice() string {
	return "if your browser shows the same for the camera, add to its settings fingerprint: " + string(c.Fingerprint)
}

// CertificateOf asks a camera for its certificate. It returns nil for a camera that does not use TLS.
func CertificateOf(ctx context.Context, settings configs.Camera) (*Certificate, error) {
	a, err := parseAddress(settings.Source.Reveal())
	if err != nil || a.url == nil || !strings.HasSuffix(a.url.Scheme, "s") {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	conn, seen, err := handshake(ctx, tlsAddress(a.url))
	if err != nil {
		return nil, err
	}
	_ = conn.Close()
	return &seen, nil
}

func handshake(ctx context.Context, address string) (net.Conn, Certificate, error) {
	plain, err := dial.Context(ctx, "tcp", address)
	if err != nil {
		return nil, Certificate{}, err
	}
	host, _, _ := net.SplitHostPort(address) // it was dialled
	// A camera's own certificate seldom has its name, and cameras are not given newer ciphers.
	config := &tls.Config{ServerName: host, InsecureSkipVerify: true, MinVersion: tls.VersionTLS10, CipherSuites: cameraCiphers()}
	conn := tls.Client(plain, config)
	if err := conn.HandshakeContext(ctx); err != nil {
		_ = plain.Close()
		return nil, Certificate{}, err
	}
	chain := conn.ConnectionState().PeerCertificates
	options := x509.VerifyOptions{DNSName: host, Intermediates: x509.NewCertPool()}
	for _, issuer := range chain[1:] {
		options.Intermediates.AddCert(issuer)
	}
	_, err = chain[0].Verify(options)
	return conn, Certificate{Fingerprint: configs.FingerprintOf(sha256.Sum256(chain[0].Raw)), Vouched: err == nil}, nil
}

// cameraCiphers adds to Go's the RSA key exchange, which is all that many cameras have. Go prefers the better ones.
func cameraCiphers() []uint16 {
	ciphers := []uint16{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384, tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
	}
	for _, suite := range tls.CipherSuites() {
		ciphers = append(ciphers, suite.ID)
	}
	return ciphers
}

// first returns the fingerprint that an address showed first, which may be this one.
func (t *Trust) first(address string, seen configs.Fingerprint) (configs.Fingerprint, error) {
	if t.Data == "" {
		return seen, nil
	}
	path := filepath.Join(t.Data, "certificates", url.QueryEscape(strings.ToLower(address))+".json")
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := t.keep(path, seen); err != nil {
			return "", fmt.Errorf("it cannot be remembered (%w)", err)
		}
		return seen, nil
	} else if err != nil {
		return "", err
	}
	var kept pinned
	if json.Unmarshal(content, &kept) != nil || kept.Version != pinnedVersion || !kept.Fingerprint.Valid() {
		return "", fmt.Errorf("%s is damaged or from a newer edged", path)
	}
	return kept.Fingerprint, nil
}

func (t *Trust) keep(path string, seen configs.Fingerprint) error {
	if t.ReadOnly {
		return nil
	}
	content, _ := json.Marshal(pinned{pinnedVersion, seen}) // a number and a string cannot fail
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return disk.WriteFile(path, content, 0o600)
}
