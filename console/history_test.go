package console_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"edged/console/api"
	"edged/inference"
	"edged/internal/event"
	"edged/internal/people"
)

// pastVisit plays a whole visit to the monitor and the history.
func (r *rig) pastVisit(id string, who people.Person, view people.Shot, decision event.Decision, nearest api.Person) {
	p, now := who.Picture(view), time.Now()
	n := event.News{
		Change: event.Change{Visit: id, Camera: "front"}, Candidate: nearest.ID, Score: 3,
		Crop: inference.Crop(p, must(r.store.Index().Model().Subject(p, 0)).Box), At: now, FirstSeen: now, LastSeen: now,
	}
	for _, n.Step = range []event.Step{event.Began, event.Decided, event.Ended} {
		if n.Event = nil; n.Step == event.Decided {
			if n.Event = (&event.Event{Type: decision, Visit: id, Score: n.Score}); decision == event.Known {
				n.Event.Person = nearest.ID
			}
		}
		r.monitor.Receive(n)
		r.history.Receive(n)
	}
	if err := r.history.Tend(); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) past(query string) []api.PastVisit {
	return decoded[api.HistoryPage](r.expect(200, "GET /api/history?"+query, "")).Visits
}

func TestTheOwnersWordReachesTheHistoryAndTheGallery(t *testing.T) {
	r := start(t)
	enrol := func(who people.Person) api.Person {
		return must(r.socket.Enroll(t.Context(), who.Name(), bytes.NewReader(who.JPEG(people.Front)), api.EnrollOptions{}))
	}
	ada, ben := enrol(people.Ada), enrol(people.Ben)
	r.pastVisit("mistaken", people.Dan, people.Front, event.Known, ben)
	r.expect(200, "POST /api/visits/mistaken/counter-example", `{"name":"Ben"}`)
	if got, recent := r.past("")[0], r.visits()[0]; got.Name != "" || got.Candidate != "" || recent.Name != "" {
		t.Errorf("the corrected name stays in %+v or %+v", got, recent)
	}

	r.pastVisit("turned", people.Ada, people.Left, event.Unclear, ada)
	r.pastVisit("first", people.Finn, people.Front, event.Unknown, ada)
	r.pastVisit("second", people.Finn, people.Smiling, event.Unknown, ada)
	r.expect(204, "DELETE /api/visits", "") // as a restart does
	r.expect(409, "POST /api/history/turned/view", `{"name":"Ben"}`)
	if got := decoded[api.Person](r.expect(200, "POST /api/history/turned/view", `{"name":"Ada"}`)); len(got.Photos) != 2 || len(r.past("person=Ada")) != 1 {
		t.Errorf("Ada has %+v and %+v", got, r.past("person=Ada"))
	}
	r.expect(200, "POST /api/history/second/enroll", `{"name":"Finn"}`)
	if rest := r.past("stranger=first"); len(rest) != 1 || rest[0].Candidate != "Finn" || rest[0].Name != "" {
		t.Fatalf("offered %+v", rest)
	}
	if got := decoded[api.Person](r.expect(200, "POST /api/history/first/name", `{"name":"Finn"}`)); len(got.Photos) != 1 {
		t.Errorf("naming a visit gave Finn %d photos", len(got.Photos))
	}
	if table := r.expect(200, "GET /api/history/visits.csv?person=finn", "").body; strings.Count(table, ",known,Finn\n") != 2 {
		t.Errorf("the table is %s", table)
	}

	r.pastVisit("merged", people.Ben, people.Smiling, event.Known, ben)
	must(r.store.Merge("Ben", "Finn"))
	if got, recent := r.past("person=Finn")[0], r.visits()[0]; got.Visit != "merged" || recent.Name != "Finn" {
		t.Errorf("after a merge: %+v and %+v", got, recent)
	}

	face := r.expect(200, "GET /api/history/turned/face", "").body
	r.expect(204, "DELETE /api/people/Ada", "")
	if file := string(must(os.ReadFile(filepath.Join(r.keys.DataDir, "history.db")))); strings.Contains(file, ada.ID) || strings.Contains(file, face[len(face)-100:]) {
		t.Error("the removal was answered before she had left the history")
	}
	r.expect(404, "GET /api/history/turned/face", "")
	r.expect(404, "GET /api/history/visits.csv?person=Ada", "")
	r.expect(400, "DELETE /api/history?person=Finn", "")
	r.expect(400, "GET /api/history?after=%3F", "")
	r.expect(204, "DELETE /api/history", "")
	if left := r.past(""); len(left) != 0 {
		t.Errorf("left: %+v", left)
	}
}
