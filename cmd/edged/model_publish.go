package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"edged/inference/pack"
	"edged/ota"
	"edged/ota/publish"
	"edged/ota/signed"
)

type modelPublishCmd struct {
	signingKey

	Dir        string   `arg:"" help:"The folder that the web server serves."`
	File       string   `arg:"" optional:"" help:"The pack to release. Without one the manifest is renewed, and --rollout applies to the channel's newest release."`
	Channel    string   `default:"stable" help:"The channel, as in a device's updates.channel."`
	Rollout    *int     `placeholder:"PERCENT" help:"The share of devices that get the release: 100 for a new one, otherwise unchanged. 0 pauses it."`
	Days       uint16   `default:"90" help:"How many days the manifest is valid."`
	EarlierKey []string `placeholder:"KEY.pub" sep:"none" help:"The public key that signed the present manifest, when changing keys."`
	NoCheck    bool     `help:"Skip the self-test and the exam. Devices still run both."`
}

func (c *modelPublishCmd) Run(ctx context.Context, app *app) (err error) {
	publication := publish.Publication{Channel: c.Channel, Rollout: c.Rollout, Lifetime: time.Duration(c.Days) * 24 * time.Hour}
	if publication.EarlierKeys, err = readPublicKeys(c.EarlierKey); err != nil {
		return err
	}
	if publication.Signer, err = c.open(app); err != nil {
		return err
	}
	if path := cmp.Or(c.File, app.Pack); path != "" {
		if publication.Pack, err = pack.ReadFile(path); err != nil {
			return err
		}
		if err := c.check(ctx, publication.Pack); err != nil {
			return fmt.Errorf("%s was not published, since devices would refuse it: %w", path, err)
		}
	}
	manifest, err := publish.Publish(c.Dir, publication)
	if err != nil {
		return err
	}
	if newest := manifest.NewestVersion(c.Channel); newest > 0 {
		if err := publish.CheckVersion(newest); err != nil {
			app.warnf("%v", err) // Published by an earlier edged, it may still serve devices that have not been upgraded.
		}
	}
	lines := []string{fmt.Sprintf("Published %s, valid until %s:", oneLine(c.Dir), manifest.Expires.Format(time.DateOnly))}
	for _, r := range manifest.Releases {
		lines = append(lines, fmt.Sprintf("  %s: version %d (pack format %d) to %d%% of devices", oneLine(r.Channel), r.Version, r.PackFormat, r.Rollout))
	}
	return app.printf(manifest, "%s", strings.Join(lines, "\n"))
}

func (c *modelPublishCmd) check(ctx context.Context, file []byte) error {
	p, err := pack.Decode(file)
	if err != nil || c.NoCheck {
		return err
	}
	people, err := examples()
	if err == nil {
		_, err = ota.Vet(ctx, p, people)
	}
	return err
}

func readPublicKeys(paths []string) (signed.Keys, error) {
	texts := make([]string, len(paths))
	for i, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("--earlier-key: %w", err)
		}
		texts[i] = string(text)
	}
	keys, err := signed.ParseKeys(texts)
	if err != nil {
		return nil, fmt.Errorf("--earlier-key: %w", err)
	}
	return keys, nil
}
