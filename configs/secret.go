package configs

import (
	"fmt"
	"regexp"
	"strings"
)

const mask = "***"

// Secret is text that prints, logs and marshals as asterisks.
type Secret string

// Reveal returns the text itself.
func (s Secret) Reveal() string { return string(s) }

func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return mask
}

// GoString masks %#v.
func (s Secret) GoString() string { return s.String() }

// MarshalText masks JSON, YAML and slog.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// URL is an address or a path that may hold credentials. It prints, logs and marshals without them.
type URL string

// Reveal returns the address with its credentials.
func (u URL) Reveal() string { return string(u) }

// Some cameras take their password in the query or even in the path.
var secretParameter = regexp.MustCompile(`(?i)(pass|pwd|pas=|token|secret|key|auth|sig)([a-z_]*=)?[^&;/]*`)

// String masks by text, not through net/url: a password with a stray # or / makes
// the address unparsable, and that is just when it ends up in an error message.
func (u URL) String() string {
	scheme, rest, isURL := strings.Cut(string(u), "://")
	if !isURL {
		return string(u)
	}
	user := ""
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		// The @ may be inside a secret parameter, whose end must go too.
		for _, secret := range secretParameter.FindAllStringIndex(rest, -1) {
			if parameter := rest[secret[0]:secret[1]]; secret[0] < at && at < secret[1] && strings.Contains(parameter[:at-secret[0]], "=") {
				at = secret[1] - 1
			}
		}
		user, rest = mask+"@", rest[at+1:]
	}
	return scheme + "://" + user + secretParameter.ReplaceAllStringFunc(rest, func(parameter string) string {
		if name, _, found := strings.Cut(parameter, "="); found {
			return name + "=" + mask
		}
		return parameter
	})
}

// GoString masks %#v.
func (u URL) GoString() string { return u.String() }

// MarshalText masks JSON, YAML and slog.
func (u URL) MarshalText() ([]byte, error) { return []byte(u.String()), nil }

// ReadPassword returns the broker's password, from its file if it has one.
func (m MQTT) ReadPassword() (Secret, error) { return readPassword(m.Password, m.PasswordFile) }

// Login returns the broker's address and credentials, unmasked.
func (m MQTT) Login() (address, username, password string, err error) {
	secret, err := m.ReadPassword()
	return m.URL.Reveal(), m.Username, secret.Reveal(), err
}

// CertificateFiles returns the paths that a TLS connection to the broker needs.
func (m MQTT) CertificateFiles() (authority, certificate, key string) {
	return m.CAFile, m.CertFile, m.KeyFile
}

// ReadPassword returns the camera's password, from its file if it has one.
func (c Camera) ReadPassword() (Secret, error) { return readPassword(c.Password, c.PasswordFile) }

// Files are read on demand, so that a command that needs no password works for a user who may not read it.
func readPassword(inline Secret, file string) (Secret, error) {
	if file == "" {
		return inline, nil
	}
	text, err := readText(file)
	if err != nil {
		return "", fmt.Errorf("cannot read the password_file: %w", err)
	}
	line, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimLeft(string(text), "\r\n"), "\r", "\n"), "\n")
	return Secret(line), nil
}
