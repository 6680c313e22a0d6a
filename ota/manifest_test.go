package ota

import (
	"encoding/json"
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
	if readable, newest := m.offer("Stable", "porch"); readable != m.Releases[5] || newest != m.Releases[2] {
		t.Errorf("got %+v and %+v", readable, newest)
	}
	if readable, _ := m.offer("other", "porch"); readable.Version != 0 {
		t.Errorf("another channel was offered %+v", readable)
	}
}

// This is format 1 as first released, plus a field from the future.
var firstManifest = `{"format":1,"published":"2027-01-02T10:00:00Z","expires":"2027-04-02T10:00:00Z","later":[1],"releases":[
{"channel":"stable","version":2,"pack_format":1,"rollout":25,"file":"edged-2.f1.pack","size":5,"sha256":"` + sha256Hex(nil) + `"}]}`

func TestParseManifest(t *testing.T) {
	m, err := parseManifest([]byte(firstManifest))
	must(t, err)
	if want := (Release{"stable", 2, 1, 25, "edged-2.f1.pack", 5, sha256Hex(nil)}); m.Releases[0] != want || m.Expires.Month() != time.April {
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
		_, err := parseManifest([]byte(strings.Replace(firstManifest, c.from, c.to, 1)))
		wantRefusal(t, err, c.want)
	}
}

func FuzzParseManifest(f *testing.F) {
	f.Add([]byte(firstManifest))
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := parseManifest(file)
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
		if offered, _ := m.offer("stable", "porch"); offered.Version != 0 && offered.Size <= 0 {
			t.Errorf("offered %+v", offered)
		}
	})
}

func TestExpiryIsJudgedByTheLatestTrustedTime(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2027, 1, n, 0, 0, 0, 0, time.UTC) }
	a, b := newSigner(t).PublicKey(), newSigner(t).PublicKey()
	r, err := readRecord(slots(t.TempDir()))
	must(t, err)
	admit := func(key uint64, server string, published, expires int, clock time.Time, trusted Keys) error {
		m := signedManifest{Manifest{Published: day(published), Expires: day(expires)}, keyID(key)}
		_, err := r.admit(m, server, r.trustedNow(clock, trusted))
		return err
	}
	both, reset := Keys{a, b}, time.Unix(0, 0)

	wantRefusal(t, admit(a.ID(), "x", 1, 5, day(6), both), "expired")
	must(t, admit(a.ID(), "x", 10, 20, reset, both))
	wantRefusal(t, admit(b.ID(), "x", 1, 5, reset, both), "expired")
	wantRefusal(t, admit(a.ID(), "x", 9, 20, reset, both), "older than one already seen")
	must(t, admit(a.ID(), "another server", 9, 20, reset, both))
	must(t, admit(b.ID(), "x", 1, 5, reset, Keys{b})) // The times of a dropped key no longer count.

	r.noteClock(day(25))
	wantRefusal(t, admit(a.ID(), "x", 10, 20, reset, both), "expired")

	// All of that outlasts a restart.
	dir := slots(t.TempDir())
	must(t, r.write(dir))
	again, err := readRecord(dir)
	must(t, err)
	before, _ := json.Marshal(r)
	if after, _ := json.Marshal(again); string(after) != string(before) {
		t.Errorf("wrote %s, read %s", before, after)
	}
}
