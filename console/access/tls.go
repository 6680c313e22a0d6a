package access

import (
	"crypto/tls"
	"fmt"
	"sync/atomic"
	"time"
)

// SelfSignedTLS serves this board's own certificate, and renews it when it expires.
func (k Keys) SelfSignedTLS() (*tls.Config, error) {
	return reloading(func() (*tls.Certificate, error) { return k.Certificate(time.Now()) })
}

// OwnTLS serves the owner's certificate. A renewed one is picked up without a restart.
func OwnTLS(certFile, keyFile string) (*tls.Config, error) {
	return reloading(func() (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return nil, fmt.Errorf("cannot use console.cert_file and console.key_file: %w", err)
		}
		return &pair, nil
	})
}

// reloading loads at each handshake, which costs less than the handshake does. While loading
// fails, as it does halfway through a renewal, the last good certificate serves.
func reloading(load func() (*tls.Certificate, error)) (*tls.Config, error) {
	first, err := load()
	if err != nil {
		return nil, err
	}
	var good atomic.Pointer[tls.Certificate]
	good.Store(first)
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			if current, err := load(); err == nil {
				good.Store(current)
			}
			return good.Load(), nil
		},
	}, nil
}
