package broker

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"

	"edged/internal/authority"
	"edged/internal/dial"
)

// Settings say where the broker is and how to be let in. They are asked at each attempt, so a mended file takes effect.
type Settings interface {
	Login() (address, username, password string, err error)
	CertificateFiles() (authority, certificate, key string)
}

// target is a broker's address and the means to be let in.
type target struct {
	url                url.URL // with a port and without credentials
	username, password string
	tls                *tls.Config // nil on a plain connection
}

// Validate reads the files that the settings name and reports the first that is of no use.
func Validate(settings Settings) error {
	_, err := newTarget(settings)
	return err
}

func newTarget(settings Settings) (*target, error) {
	written, username, password, err := settings.Login()
	if err != nil {
		return nil, fmt.Errorf("mqtt: %w", err)
	}
	address, err := url.Parse(written)
	if err != nil || address.Hostname() == "" {
		return nil, errors.New("mqtt.url must be like mqtt://host")
	}
	inURL, _ := address.User.Password()
	t := &target{
		url:      *address,
		username: cmp.Or(address.User.Username(), username),
		password: cmp.Or(inURL, password),
	}
	t.url.User = nil

	port, encrypted := "1883", false
	switch address.Scheme {
	case "mqtts", "ssl", "tls":
		port, encrypted = "8883", true
	case "ws":
		port = "80"
	case "wss":
		port, encrypted = "443", true
	}
	t.url.Host = net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), port))
	if encrypted {
		t.tls, err = readCertificates(settings.CertificateFiles())
	}
	return t, err
}

func readCertificates(caFile, certificate, key string) (*tls.Config, error) {
	authorities, err := authority.Load("mqtt.ca_file", caFile)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: authorities}
	if certificate != "" {
		pair, err := tls.LoadX509KeyPair(certificate, key)
		if err != nil {
			return nil, fmt.Errorf("mqtt.cert_file and mqtt.key_file must be a PEM certificate and its unencrypted key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// open makes the socket, in place of paho, which would not let Abort reach it.
func (t *target) open(ctx context.Context) (net.Conn, error) {
	if t.url.Scheme == "ws" || t.url.Scheme == "wss" {
		return t.openWebSocket(ctx)
	}
	socket, err := dial.Context(ctx, "tcp", t.url.Host)
	if err != nil || t.tls == nil {
		return socket, err
	}
	t.tls.ServerName = t.url.Hostname()
	encrypted := tls.Client(socket, t.tls)
	if err := encrypted.HandshakeContext(ctx); err != nil {
		_ = socket.Close()
		return nil, err
	}
	return encrypted, nil
}
