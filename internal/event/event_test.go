package event

import (
	"encoding/json"
	"testing"
	"time"
)

func TestJSONIsTheFixedInterface(t *testing.T) {
	e := Event{
		Type: Known, ID: "i", Time: time.Date(2027, 1, 2, 9, 30, 0, 0, time.UTC), ClockSynced: true,
		Device: "porch", Camera: "front", Visit: "v", Frame: 412, Name: "Ada", Person: "p",
		Score: 9.4, Box: [4]int{10, 20, 64, 64}, Yaw: -32, Model: "m",
	}
	const want = `{"event_type":"known","id":"i","time":"2027-01-02T09:30:00Z","clock_synced":true,` +
		`"device":"porch","camera":"front","visit":"v","frame":412,"name":"Ada","person":"p",` +
		`"score":9.4,"box":[10,20,64,64],"yaw":-32,"zones":[],"model":"m"}`
	if got, err := json.Marshal(e); err != nil || string(got) != want {
		t.Fatalf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestNewEventsDiffer(t *testing.T) {
	if a, b := New(Known), New(Known); a.ID == b.ID || a.Time.IsZero() {
		t.Fatalf("got %+v and %+v", a, b)
	}
}

func TestCooldown(t *testing.T) {
	var c Cooldown
	for _, step := range []struct {
		why, person, camera string
		second              int
		want                bool
	}{
		{"an arrival", "ada", "front", 10, true},
		{"the same arrival", "ada", "front", 39, false},
		{"someone else", "bob", "front", 39, true},
		{"another camera", "ada", "back", 39, true},
		{"the period is over", "ada", "front", 40, true},
		{"a stranger", "", "front", 40, true},
		{"perhaps another stranger", "", "front", 40, true},
		{"the stream started again", "ada", "front", 1, true},
	} {
		e := Event{Person: step.person, Camera: step.camera}
		if got := c.Allow(e, time.Duration(step.second)*time.Second, 30*time.Second); got != step.want {
			t.Errorf("%s: allowed = %v", step.why, got)
		}
	}
}
