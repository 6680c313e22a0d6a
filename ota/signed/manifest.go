package signed

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"edged/inference/pack"
)

// ManifestFile is the manifest's name in a published folder.
const ManifestFile = "manifest.json"

const (
	// ManifestFormat is the format that this binary writes, and the newest that it reads.
	ManifestFormat = 1
	// MaxManifestSize is in bytes, and holds some 4,000 releases.
	MaxManifestSize = 1 << 20
)

var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)

// IsPlainName reports whether a channel or a pack's file may be called so: it cannot leave the published folder.
func IsPlainName(name string) bool { return plainName.MatchString(name) }

// Manifest lists what a folder offers. Readers ignore fields they do not know.
type Manifest struct {
	Format    int       `json:"format"`
	Published time.Time `json:"published"`
	Expires   time.Time `json:"expires"`
	Releases  []Release `json:"releases"`
}

// Release offers one version, in one pack format, to part of one channel.
type Release struct {
	Channel    string `json:"channel"`
	Version    int    `json:"version"`
	PackFormat int    `json:"pack_format"`
	Rollout    int    `json:"rollout"` // The percentage of devices.
	File       string `json:"file"`
	Size       int64  `json:"size"`
	SHA256     string `json:"sha256"`
}

// ParseManifest reads a manifest whose signature has been verified.
func ParseManifest(file []byte) (Manifest, error) {
	// The format is read alone, since a later one may give the other fields other types.
	var head struct {
		Format int `json:"format"`
	}
	if json.Unmarshal(file, &head) == nil && head.Format > ManifestFormat {
		return Manifest{}, Refuse("the manifest is in a newer format (%d; this edged reads %d): upgrade edged", head.Format, ManifestFormat)
	}
	var m Manifest
	if err := json.Unmarshal(file, &m); err != nil || m.Format != ManifestFormat || m.Published.IsZero() {
		return Manifest{}, Refuse("%s is not a manifest: write it with `edged model publish`", ManifestFile)
	}
	for i, r := range m.Releases {
		sound := r.Version > 0 && r.PackFormat > 0 && r.Rollout >= 0 && r.Rollout <= 100 && r.Size > 0 &&
			IsPlainName(r.File) && IsPlainName(r.SHA256) && len(r.SHA256) == 2*sha256.Size
		if !sound {
			return Manifest{}, Refuse("release %d of the manifest is malformed: write it with `edged model publish`", i+1)
		}
	}
	return m, nil
}

// NewestVersion is the highest version in a channel, or 0.
func (m Manifest) NewestVersion(channel string) (version int) {
	for _, r := range m.Releases {
		if strings.EqualFold(r.Channel, channel) {
			version = max(version, r.Version)
		}
	}
	return version
}

// Offer returns the newest release for a device that this binary can read, and
// the newest in any format. Either has version 0 if there is none.
func (m Manifest) Offer(channel, device string) (readable, newest Release) {
	for _, r := range m.Releases {
		if !strings.EqualFold(r.Channel, channel) || !r.Reaches(device) {
			continue
		}
		if r.PackFormat <= pack.Format && r.Version > readable.Version {
			readable = r
		}
		if r.Version > newest.Version {
			newest = r
		}
	}
	return readable, newest
}

// Reaches reports whether a device is in the rollout. Raising the percentage
// only adds devices, and each version starts with different ones.
func (r Release) Reaches(device string) bool {
	hash := sha256.Sum256(fmt.Appendf(nil, "%s/%d", device, r.Version))
	return int(binary.BigEndian.Uint64(hash[:])%100) < r.Rollout
}

// Hash is a file's SHA-256 as a release gives it.
func Hash(file []byte) string { return fmt.Sprintf("%x", sha256.Sum256(file)) }

// Stamp writes a manifest's time for a message.
func Stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }
