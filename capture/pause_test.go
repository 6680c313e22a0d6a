package capture

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"edged/configs"
)

func TestTheOwnersWordAndTheScheduleAcrossRestarts(t *testing.T) {
	dir, nights := t.TempDir(), configs.Schedule{{From: "22:00", To: "07:00"}}
	hour := func(h int) time.Time { return time.Date(2027, 1, 4, h, 0, 0, 0, time.FixedZone("", -5*3600)) }
	say := func(paused bool, h int) {
		t.Helper()
		if err := OpenPause(dir, nights).Set(paused, hour(h), func() {}); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(want PausedBy, hours ...int) {
		t.Helper()
		for _, h := range hours {
			if got := OpenPause(dir, nights).At(hour(h)); got != want {
				t.Errorf("at hour %d it is paused by %q, want %q", h, got, want)
			}
		}
	}
	expect("", 7, 21)
	expect(BySchedule, 6, 22)
	say(true, 12)
	expect(ByOwner, 12, 23, 36)
	say(false, 13)
	expect("", 13)
	expect(BySchedule, 22)
	say(false, 23)
	expect("", 23, 30, 45)
	expect(BySchedule, 46)

	if err := os.WriteFile(filepath.Join(dir, "pause.json"), []byte(`{"vers`), 0o600); err != nil {
		t.Fatal(err)
	}
	if expect(ByOwner, 60); OpenPause(dir, nights).Problem() == "" {
		t.Error("a damaged file pauses without a word")
	}
	say(false, 60)
	expect("", 60)
}
