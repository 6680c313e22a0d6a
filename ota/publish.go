package ota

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

	"edged/inference/pack"
)

// Publication is one change to a published folder.
type Publication struct {
	Signer Signer
	// EarlierKeys may have signed the folder's present manifest, besides the signer's own.
	EarlierKeys Keys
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
func Publish(dir string, p Publication) (Manifest, error) {
	p.Channel = strings.ToLower(p.Channel)
	if err := p.check(); err != nil {
		return Manifest{}, err
	}
	m, err := readPublished(dir, append(Keys{p.Signer.PublicKey()}, p.EarlierKeys...))
	if err != nil {
		return Manifest{}, err
	}
	now := time.Now().UTC()
	if now.Before(m.Published) {
		return Manifest{}, fmt.Errorf("the clock is behind the last publication, %s, so devices would refuse this one: set the clock", stamp(m.Published))
	}
	m.Format, m.Published, m.Expires = manifestFormat, now, now.Add(p.Lifetime)

	version := m.newestVersion(p.Channel)
	if p.Pack != nil {
		if version, err = m.addPack(dir, p); err != nil {
			return Manifest{}, err
		}
	}
	if len(m.Releases) == 0 || (version == 0 && p.Rollout != nil) {
		return Manifest{}, fmt.Errorf("%s has no release in the channel %s: name a pack, such as one from `edged model export`", dir, p.Channel)
	}
	for i, r := range m.Releases {
		if p.Rollout != nil && r.Channel == p.Channel && r.Version == version {
			m.Releases[i].Rollout = *p.Rollout
		}
	}
	return m, m.write(dir, p.Signer)
}

func (p Publication) check() error {
	switch {
	case !plainName.MatchString(p.Channel):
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
func readPublished(dir string, keys Keys) (Manifest, error) {
	path := filepath.Join(dir, ManifestFile)
	file, err := readAtMost(path, maxManifestSize)
	if errors.Is(err, fs.ErrNotExist) {
		return Manifest{}, nil
	}
	if err != nil {
		return Manifest{}, err
	}
	signature, err := ReadSignature(path)
	if err != nil {
		return Manifest{}, err
	}
	if _, err := keys.verify(path, file, signature); err != nil {
		return Manifest{}, refuse("%s was changed, or signed with another key: name that key with --earlier-key, or delete the manifest and publish the packs again", path)
	}
	return parseManifest(file)
}

func (m Manifest) newestVersion(channel string) (version int) {
	for _, r := range m.Releases {
		if strings.EqualFold(r.Channel, channel) {
			version = max(version, r.Version)
		}
	}
	return version
}

// addPack writes the pack into dir, with a signature for `model install`, and lists it.
func (m *Manifest) addPack(dir string, p Publication) (version int, err error) {
	decoded, err := pack.Decode(p.Pack)
	if err != nil {
		return 0, err
	}
	release := Release{
		Channel: p.Channel, Version: decoded.Version, PackFormat: pack.Format, Rollout: 100,
		File: fmt.Sprintf("edged-%d.f%d.pack", decoded.Version, pack.Format),
		Size: int64(len(p.Pack)), SHA256: sha256Hex(p.Pack),
	}
	listed := false
	for _, r := range m.Releases {
		if r.File == release.File && r.SHA256 != release.SHA256 {
			return 0, refuse("version %d is already published with other content: export this pack with a higher --version", r.Version)
		}
		listed = listed || (r.File == release.File && r.Channel == release.Channel)
	}
	if newest := m.newestVersion(p.Channel); !listed {
		if release.Version < max(newest, 1) {
			return 0, refuse("version %d is older than the channel's version %d, and devices only move up: export it with a higher --version", release.Version, newest)
		}
		m.Releases = append(m.Releases, release)
	}
	path := filepath.Join(dir, release.File)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return 0, err
	}
	if err := WriteFile(path, p.Pack); err != nil {
		return 0, err
	}
	return release.Version, p.Signer.WriteSignature(path, p.Pack)
}

func (m Manifest) write(dir string, signer Signer) error {
	slices.SortFunc(m.Releases, func(a, b Release) int {
		return cmp.Or(cmp.Compare(a.Channel, b.Channel), cmp.Compare(b.Version, a.Version), cmp.Compare(b.PackFormat, a.PackFormat))
	})
	file, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	if file = append(file, '\n'); len(file) > maxManifestSize {
		return fmt.Errorf("the manifest would pass its limit of %d MB: delete it and publish the current packs again", maxManifestSize>>20)
	}
	path := filepath.Join(dir, ManifestFile)
	if err := WriteFile(path, file); err != nil {
		return err
	}
	return signer.WriteSignature(path, file)
}

// stamp writes a time for a message.
func stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }
