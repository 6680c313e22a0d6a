// Package publish is the owner's half of updates: keys, signatures, and the folder for a web server.
package publish

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"edged/inference/builtin"
	"edged/inference/pack"
	"edged/internal/disk"
	"edged/ota/signed"
)

// Publication is one change to a published folder.
type Publication struct {
	Signer Signer
	// EarlierKeys may have signed the folder's present manifest, besides the signer's own.
	EarlierKeys signed.Keys
	Channel     string
	// Pack is the file to release. Without one, Rollout applies to the channel's newest release.
	Pack []byte
	// Rollout is a percentage. Nil leaves a release's as it is, and gives a new release 100.
	Rollout *int
	// Lifetime is how long devices accept the manifest.
	Lifetime time.Duration
}

// Publish updates the folder dir and signs its manifest anew. Releases of other
// versions, channels and pack formats stay. It returns the manifest.
func Publish(dir string, p Publication) (signed.Manifest, error) {
	p.Channel = strings.ToLower(p.Channel)
	if err := p.check(); err != nil {
		return signed.Manifest{}, err
	}
	m, err := readPublished(dir, append(signed.Keys{p.Signer.PublicKey()}, p.EarlierKeys...))
	if err != nil {
		return signed.Manifest{}, err
	}
	now := time.Now().UTC()
	if now.Before(m.Published) {
		return signed.Manifest{}, fmt.Errorf("the clock is behind the last publication, %s, so devices would refuse this one: set the clock", signed.Stamp(m.Published))
	}
	m.Format, m.Published, m.Expires = signed.ManifestFormat, now, now.Add(p.Lifetime)

	version := m.NewestVersion(p.Channel)
	if p.Pack != nil {
		if version, err = addPack(&m, dir, p); err != nil {
			return signed.Manifest{}, err
		}
	}
	if len(m.Releases) == 0 || (version == 0 && p.Rollout != nil) {
		return signed.Manifest{}, fmt.Errorf("%s has no release in the channel %s: name a pack, such as one from `edged model export`", dir, p.Channel)
	}
	for i, r := range m.Releases {
		if p.Rollout != nil && r.Channel == p.Channel && r.Version == version {
			m.Releases[i].Rollout = *p.Rollout
		}
	}
	return m, WriteManifest(dir, m, p.Signer)
}

func (p Publication) check() error {
	switch {
	case !signed.IsPlainName(p.Channel):
		return fmt.Errorf("%q cannot name a channel: use letters, digits, dots, dashes and underscores", p.Channel)
	case p.Rollout != nil && (*p.Rollout < 0 || *p.Rollout > 100):
		return fmt.Errorf("the rollout is a percentage, from 0 to 100, not %d", *p.Rollout)
	case p.Lifetime <= 0:
		return errors.New("the manifest would expire at once: give it a lifetime above zero")
	}
	return nil
}

// readPublished verifies the present manifest, because whoever can write to
// the web server's folder must not get an entry of their own signed.
func readPublished(dir string, keys signed.Keys) (signed.Manifest, error) {
	path := filepath.Join(dir, signed.ManifestFile)
	file, err := disk.ReadAtMost(path, signed.MaxManifestSize)
	if errors.Is(err, fs.ErrNotExist) {
		return signed.Manifest{}, nil
	}
	if err != nil {
		return signed.Manifest{}, err
	}
	signature, err := signed.ReadSignature(path)
	if err != nil {
		return signed.Manifest{}, err
	}
	if _, err := keys.Verify(path, file, signature); err != nil {
		return signed.Manifest{}, signed.Refuse("%s was changed, or signed with another key: name that key with --earlier-key, or delete the manifest and publish the packs again", path)
	}
	return signed.ParseManifest(file)
}

// CheckVersion refuses a version that a device on the built-in pack would pass over.
func CheckVersion(version int) error {
	builtIn, err := builtin.Version()
	if err == nil && version <= builtIn {
		return signed.Refuse("devices on the built-in pack, version %d, do not take version %d: export the pack with --version %d or higher", builtIn, version, builtIn+1)
	}
	return err
}

// addPack writes the pack into dir, with a signature for `model install`, and lists it.
func addPack(m *signed.Manifest, dir string, p Publication) (version int, err error) {
	decoded, err := pack.Decode(p.Pack)
	if err != nil {
		return 0, err
	}
	release := signed.Release{
		Channel: p.Channel, Version: decoded.Version, PackFormat: decoded.Format, Rollout: 100,
		File: fmt.Sprintf("edged-%d.f%d.pack", decoded.Version, decoded.Format),
		Size: int64(len(p.Pack)), SHA256: signed.Hash(p.Pack),
	}
	listed := false
	for _, r := range m.Releases {
		if r.File == release.File && r.SHA256 != release.SHA256 {
			return 0, signed.Refuse("version %d is already published with other content: export this pack with a higher --version", r.Version)
		}
		listed = listed || (r.File == release.File && r.Channel == release.Channel)
	}
	if newest := m.NewestVersion(p.Channel); !listed {
		if err := CheckVersion(release.Version); err != nil {
			return 0, err
		}
		if release.Version < newest {
			return 0, signed.Refuse("version %d is older than the channel's version %d, and devices only move up: export it with a higher --version", release.Version, newest)
		}
		m.Releases = append(m.Releases, release)
	}
	path := filepath.Join(dir, release.File)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return 0, err
	}
	if err := writeFile(path, p.Pack); err != nil {
		return 0, err
	}
	return release.Version, p.Signer.WriteSignature(path, p.Pack)
}

// WriteManifest puts a manifest and its signature into dir.
func WriteManifest(dir string, m signed.Manifest, signer Signer) error {
	slices.SortFunc(m.Releases, func(a, b signed.Release) int {
		return cmp.Or(cmp.Compare(a.Channel, b.Channel), cmp.Compare(b.Version, a.Version), cmp.Compare(b.PackFormat, a.PackFormat))
	})
	file, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	if file = append(file, '\n'); len(file) > signed.MaxManifestSize {
		return fmt.Errorf("the manifest would pass its limit of %d MB: delete it and publish the current packs again", signed.MaxManifestSize>>20)
	}
	path := filepath.Join(dir, signed.ManifestFile)
	if err := writeFile(path, file); err != nil {
		return err
	}
	return signer.WriteSignature(path, file)
}

// writeFile replaces a file whole or not at all, and readable by a web server.
func writeFile(path string, content []byte) error {
	if err := disk.WriteFile(path, content, 0o644); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
