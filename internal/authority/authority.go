// Package authority reads the certificate authorities that an owner trusts in place of the system's.
package authority

import (
	"crypto/x509"
	"fmt"
	"os"
)

// Load reads the PEM file that a setting names. Without a file it returns nil, which stands for the system's authorities.
func Load(setting, path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", setting, err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s %s holds no PEM certificate; it should begin with -----BEGIN CERTIFICATE-----", setting, path)
	}
	return pool, nil
}
