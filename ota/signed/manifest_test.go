package signed

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"edged/inference/pack"
)

func TestRolloutOnlyGrows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		device, version := rapid.String().Draw(t, "device"), rapid.IntRange(1, 1000).Draw(t, "version")
		reaches := func(percent int) bool { return Release{Version: version, Rollout: percent}.Reaches(device) }
		percent := rapid.IntRange(0, 99).Draw(t, "percent")
		if reaches(0) || !reaches(100) || (reaches(percent) && !reaches(percent+1)) {
			t.Fatal("raising the percentage must only add devices, from none to all")
		}
	})
}

func TestRolloutIsAFairShareAndChangesWithTheVersion(t *testing.T) {
	first, both := 0, 0
	for i := range 10_000 {
		device := fmt.Sprint("edged-", i)
		if (Release{Version: 2, Rollout: 25}).Reaches(device) {
			if first++; (Release{Version: 3, Rollout: 25}).Reaches(device) {
				both++
			}
		}
	}
	if first < 2350 || first > 2650 || both < 525 || both > 725 {
		t.Errorf("%d of 10,000 devices are in a 25%% rollout, and %d in two running", first, both)
	}
}

func TestOfferIsTheNewestThatReachesTheDeviceAndThatItCanRead(t *testing.T) {
	m := Manifest{Releases: []Release{
		{Channel: "beta", Version: 9, PackFormat: pack.Format, Rollout: 100},
		{Channel: "stable", Version: 8, PackFormat: pack.Format, Rollout: 0},
		{Channel: "stable", Version: 7, PackFormat: pack.Format + 1, Rollout: 100},
		{Channel: "stable", Version: 2, PackFormat: pack.Format, Rollout: 100},
		{Channel: "stable", Version: 6, PackFormat: pack.Format + 1, Rollout: 100},
		{Channel: "stable", Version: 6, PackFormat: pack.Format, Rollout: 100},
	}}
	if readable, newest := m.Offer("Stable", "porch"); readable != m.Releases[5] || newest != m.Releases[2] {
		t.Errorf("got %+v and %+v", readable, newest)
	}
	if readable, _ := m.Offer("other", "porch"); readable.Version != 0 {
		t.Errorf("another channel was offered %+v", readable)
	}
}

// This is format 1 as first released, plus a field from the future.
var firstManifest = `{"format":1,"published":"2027-01-02T10:00:00Z","expires":"2027-04-02T10:00:00Z","later":[1],"releases":[
{"channel":"stable","version":2,"pack_format":1,"rollout":25,"file":"edged-2.f1.pack","size":5,"sha256":"` + Hash(nil) + `"}]}`

func TestParseManifest(t *testing.T) {
	m, err := ParseManifest([]byte(firstManifest))
	if err != nil {
		t.Fatal(err)
	}
	if want := (Release{"stable", 2, 1, 25, "edged-2.f1.pack", 5, Hash(nil)}); m.Releases[0] != want || m.Expires.Month() != time.April {
		t.Errorf("got %+v", m)
	}
	for _, c := range []struct{ from, to, want string }{
		{`"format":1,"published":"2027-01-02T10:00:00Z"`, `"format":2,"published":7`, "newer format"},
		{`"format":1,`, ``, "not a manifest"},
		{`"edged-2`, `"../edged-2`, "malformed"},
		{`"size":5`, `"size":-5`, "malformed"},
		{`"rollout":25`, `"rollout":250`, "malformed"},
		{`"sha256":"e3`, `"sha256":"./`, "malformed"},
	} {
		_, err := ParseManifest([]byte(strings.Replace(firstManifest, c.from, c.to, 1)))
		if !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want a refusal with %q", err, c.want)
		}
	}
}

func FuzzParseManifest(f *testing.F) {
	f.Add([]byte(firstManifest))
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := ParseManifest(file)
		if err != nil {
			return
		}
		for _, r := range m.Releases {
			for _, name := range []string{r.File, r.SHA256} {
				if path.Dir(path.Join("/folder", name)) != "/folder" {
					t.Errorf("%q leaves its folder", name)
				}
			}
		}
		if offered, _ := m.Offer("stable", "porch"); offered.Version != 0 && offered.Size <= 0 {
			t.Errorf("offered %+v", offered)
		}
	})
}
