package access

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"edged/internal/disk"
)

// certificateLife stays under the 825 days that Apple's systems accept.
const certificateLife = 800 * 24 * time.Hour

// CertificatePath is the self-signed certificate alone, for clients that are to trust it.
func (k Keys) CertificatePath() string { return filepath.Join(folderIn(k.DataDir), "certificate.pem") }

// identityPath holds key and certificate together, so that a power cut cannot part them.
func (k Keys) identityPath() string { return filepath.Join(folderIn(k.DataDir), "identity.pem") }

// Certificate returns this board's self-signed certificate. It is made on first use, and again
// when it has expired, is damaged or was made on another board. One that is not valid yet is
// kept: that is a Pi whose clock is still behind.
func (k Keys) Certificate(now time.Time) (*tls.Certificate, error) {
	lock, err := lockFolder(k.DataDir)
	if err != nil {
		return nil, storageError(err)
	}
	defer lock.Close()
	kept, err := tls.LoadX509KeyPair(k.identityPath(), k.identityPath())
	if err == nil && kept.Leaf.Subject.SerialNumber == boardMark(k.Board) && now.Before(kept.Leaf.NotAfter) {
		return &kept, nil
	}
	certificate, key, err := selfSign(boardMark(k.Board), now)
	if err == nil {
		err = disk.WriteFile(k.CertificatePath(), certificate, 0o600)
	}
	if err == nil {
		err = disk.WriteFile(k.identityPath(), append(certificate, key...), 0o600)
	}
	if err != nil {
		return nil, storageError(err)
	}
	made, err := tls.X509KeyPair(certificate, key)
	return &made, err
}

// Fingerprint is a certificate's SHA-256, as browsers show it.
func Fingerprint(c *tls.Certificate) string {
	return fmt.Sprintf("% X", sha256.Sum256(c.Certificate[0]))
}

func selfSign(mark string, now time.Time) (certificatePEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "edged", SerialNumber: mark},
		NotBefore:   now.Add(-24 * time.Hour),
		NotAfter:    now.Add(certificateLife),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames:    hostNames(),
		IPAddresses: append(networkAddresses(), net.IPv4(127, 0, 0, 1), net.IPv6loopback),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), nil
}

func hostNames() []string {
	host, err := os.Hostname()
	if err != nil || host == "" || strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		return []string{"localhost"}
	}
	return []string{"localhost", host, host + ".local"}
}
