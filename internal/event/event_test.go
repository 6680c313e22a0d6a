package event

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func TestJSONIsTheFixedInterface(t *testing.T) {
	e := Event{
		Type: Known, ID: "i", Time: time.Date(2027, 1, 2, 9, 30, 0, 0, time.UTC), ClockSynced: true,
		Device: "porch", Camera: "front", Visit: "v", Frame: 412, FirstFrame: 400, Name: "Ada", Person: "p",
		Score: 9.4, Box: [4]int{10, 20, 64, 64}, Yaw: -32, Model: "m",
	}
	const want = `{"event_type":"known","id":"i","time":"2027-01-02T09:30:00Z","clock_synced":true,` +
		`"device":"porch","camera":"front","visit":"v","frame":412,"first_frame":400,"name":"Ada","person":"p",` +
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

func TestAChangesJSONIsTheFixedInterface(t *testing.T) {
	c := Change{
		Step: Entered, ID: "i", Visit: "v", Time: time.Date(2027, 1, 2, 9, 30, 0, 0, time.UTC), Camera: "front", Frame: 412, FirstFrame: 400,
		Box: [4]int{10, 20, 64, 64}, Decision: Known, Name: "Ada", Person: "p", Zone: "gate", Zones: []string{"gate"},
	}
	const want = `{"change":"entered","id":"i","visit":"v","time":"2027-01-02T09:30:00Z","camera":"front","frame":412,"first_frame":400,` +
		`"box":[10,20,64,64],"decision":"known","name":"Ada","person":"p","zone":"gate","zones":["gate"]}`
	if got, err := json.Marshal(c); err != nil || string(got) != want {
		t.Fatalf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestCooldown(t *testing.T) {
	c, none := NewCooldown(30*time.Second), NewCooldown(0)
	for _, step := range []struct {
		why, key string
		second   int64
		want     bool
	}{
		{"an arrival", "ada", 10, true},
		{"a slower camera's frame", "ada", 9, false},
		{"the same arrival", "ada", 39, false},
		{"someone else", "bob", 39, true},
		{"the period is over", "ada", 40, true},
		{"the stream started again", "ada", 1, true},
	} {
		at := time.Unix(step.second, 0)
		if got := c.Allow(step.key, at); got != step.want || !none.Allow(step.key, at) {
			t.Errorf("%s: allowed = %v", step.why, got)
		}
	}
}

func TestWhenAFilterMatches(t *testing.T) {
	// Somebody comes up the path, is unclear, then a stranger, reaches the gate, is known as Ada, and goes to the door.
	var life []News
	now := News{Change: Change{Camera: "front", Decision: Unclear}}
	for word := range strings.FieldsSeq("began path unclear unknown gate known door ended") {
		switch now.Zone = ""; word {
		case "began", "ended":
			now.Step = Step(word)
		case "path", "gate", "door":
			now.Step, now.Zone, now.Zones = Entered, word, append(now.Zones, word)
		default:
			now.Step, now.Decision, now.Said = Decided, Decision(word), Decision(word)
		}
		if now.ID = word; now.Decision == Known {
			now.Name, now.Groups = "Ada", []string{"family", "staff"}
		}
		life = append(life, now)
	}
	for _, c := range []struct {
		filter Filter
		want   string
	}{
		{Filter{On: Anyone}, "began"},
		{Filter{On: Anyone, Zones: []string{"Gate", "door"}}, "gate door"},
		{Filter{On: Anyone, Cameras: []string{"back"}}, ""},
		{Filter{On: "unclear"}, "unclear"},
		{Filter{On: "known", Groups: []string{"courier", "Staff"}}, "known"},
		{Filter{On: "known", Groups: []string{"courier"}}, ""},
		{Filter{On: "unclear", Zones: []string{"path"}}, "unclear"},
		{Filter{On: "unknown"}, "unknown"},
		{Filter{On: "unknown", Zones: []string{"gate"}}, "gate"},
		{Filter{On: "unknown", Zones: []string{"door"}}, ""},
		{Filter{On: "known", Zones: []string{"gate"}}, "known"},
		{Filter{On: "known", People: []string{"ada"}, Zones: []string{"door"}}, "door"},
		{Filter{On: "known", People: []string{"Ben"}}, ""},
	} {
		var got []string
		for _, n := range life {
			if c.filter.Matches(n) {
				got = append(got, n.ID)
			}
			if n.Picture = true; c.filter.Matches(n) {
				t.Errorf("%+v matches a picture at %s", c.filter, n.ID)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v matches at %v, want %s", c.filter, got, c.want)
		}
	}
}

func TestAMutedPersonMatchesNoFilter(t *testing.T) {
	for _, muted := range []bool{false, true} {
		n := News{Change: Change{Step: Entered, Zone: "door", Decision: Known, Muted: muted}, Said: Known}
		for _, on := range []string{"known", Anyone} {
			if (Filter{On: on, Zones: []string{"door"}}).Matches(n) == muted {
				t.Errorf("on %s, muted %v: wrong", on, muted)
			}
		}
	}
}
