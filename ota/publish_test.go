package ota

import (
	"bytes"
	"fmt"
	"os"
	"testing"
	"time"

	"edged/inference/pack"
)

func listing(m Manifest) (text string) {
	for _, r := range m.Releases {
		text += fmt.Sprintf("%s %d f%d %d%%; ", r.Channel, r.Version, r.PackFormat, r.Rollout)
	}
	return text
}

func TestPublishKeepsOtherVersionsChannelsAndFormats(t *testing.T) {
	s := newSite(t)
	m := s.publish(hollowPack(2), 100)
	later := m.Releases[0]
	later.PackFormat, later.File = pack.Format+1, "later.pack"
	m.Releases = append(m.Releases, later)
	must(t, m.write(s.dir, s.signer))

	s.publish(hollowPack(3), 25)
	_, err := Publish(s.dir, Publication{Signer: s.signer, Channel: "beta", Pack: hollowPack(4), Lifetime: time.Hour})
	must(t, err)
	s.publish(nil, 50)
	renewed, err := Publish(s.dir, Publication{Signer: s.signer, Channel: "stable", Lifetime: 48 * time.Hour})
	must(t, err)

	served, err := s.client().manifest(t.Context(), s.keys(), true)
	must(t, err)
	if got, want := listing(served.Manifest), "beta 4 f2 100%; stable 3 f2 50%; stable 2 f3 100%; stable 2 f2 100%; "; got != want {
		t.Errorf("got %s want %s", got, want)
	}
	if !served.Expires.Equal(renewed.Expires) || !renewed.Expires.After(m.Expires) {
		t.Errorf("the manifest expires at %v", served.Expires)
	}
	signature, err := ReadSignature(s.path(served.Releases[0].File))
	must(t, err)
	_, err = s.keys().verify("the published pack", hollowPack(4), signature)
	must(t, err)
}

func TestPublishRefusalsChangeNothing(t *testing.T) {
	s := newSite(t)
	_, err := Publish(s.dir, s.publication(nil, 100))
	wantError(t, err, "has no release")
	s.publish(hollowPack(3), 25)
	before, _ := os.ReadFile(s.path(ManifestFile))
	for want, change := range map[string]func(*Publication){
		"other content":     func(p *Publication) { p.Pack = (&pack.Pack{Trained: pack.Trained{Version: 3}}).Encode() },
		"only move up":      func(p *Publication) { p.Pack = hollowPack(2) },
		"not an edged":      func(p *Publication) { p.Pack = []byte("text") },
		"from 0 to 100":     func(p *Publication) { *p.Rollout = 101 },
		"cannot name":       func(p *Publication) { p.Channel = "../x" },
		"expire at once":    func(p *Publication) { p.Lifetime = 0 },
		"--earlier-key":     func(p *Publication) { p.Signer = newSigner(t) },
		"the channel other": func(p *Publication) { p.Channel, p.Pack = "other", nil },
	} {
		p := s.publication(hollowPack(4), 100)
		change(&p)
		_, err := Publish(s.dir, p)
		wantError(t, err, want)
	}
	if after, _ := os.ReadFile(s.path(ManifestFile)); !bytes.Equal(after, before) {
		t.Error("the manifest changed")
	}
}

func TestPublishNeverSignsAnEditedManifest(t *testing.T) {
	s := newSite(t)
	s.publish(hollowPack(2), 25)
	s.edit(ManifestFile, func(b []byte) []byte { return bytes.Replace(b, []byte(`"rollout": 25`), []byte(`"rollout": 99`), 1) })
	_, err := Publish(s.dir, s.publication(hollowPack(3), 100))
	wantRefusal(t, err, "was changed")
}

func TestKeyRotation(t *testing.T) {
	s := newSite(t)
	s.publish(hollowPack(2), 100)
	old := s.keys()
	s.signer = newSigner(t)
	p := s.publication(nil, 100)
	p.EarlierKeys = old
	_, err := Publish(s.dir, p)
	must(t, err)
	_, err = s.client().manifest(t.Context(), append(s.keys(), old...), true)
	must(t, err)
	_, err = s.client().manifest(t.Context(), old, true)
	wantRefusal(t, err, "not trusted")
}
