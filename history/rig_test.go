package history

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"edged/configs"
	"edged/gallery"
	"edged/inference"
	"edged/internal/area"
	"edged/internal/event"
	"edged/internal/people"
	"edged/internal/picture"
	"edged/internal/testkit/testmodel"
)

const day = 24 * time.Hour

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// rig is a history that keeps pictures, on a real gallery.
type rig struct {
	*History

	t   testing.TB
	dir string
	ids map[people.Person]string
}

func newRig(t testing.TB, enrolled ...people.Person) *rig {
	r := &rig{t: t, dir: t.TempDir(), ids: map[people.Person]string{}}
	r.open(testmodel.Load(t), &configs.History{Keep: 30 * day, KeepPictures: 7 * day})
	for _, who := range enrolled {
		r.enrol(who)
	}
	return r
}

func (r *rig) enrol(who people.Person) {
	r.ids[who] = must(r.gallery.Enroll(r.t.Context(), gallery.Enrolment{Name: who.Name(), Photo: who.Picture(people.Front)})).Person.ID
}

func (r *rig) stop() {
	if r.History != nil {
		check(cmp.Or(r.Close(), r.gallery.Close()))
	}
}

func (r *rig) open(model *inference.Model, record *configs.History) {
	r.stop()
	enrolled := must(gallery.Open(gallery.Options{Dir: r.dir, Model: model}))
	r.History = New(Options{Dir: r.dir, Gallery: enrolled, Record: record, Log: slog.New(slog.NewTextHandler(r.t.Output(), nil))})
	r.t.Cleanup(r.stop)
}

func (r *rig) restart(record *configs.History) {
	r.open(testmodel.Load(r.t), record)
	check(r.Tend())
}

func (r *rig) path() string { return filepath.Join(r.dir, fileName) }

// call is a visit to be played.
type call struct {
	ago, stay time.Duration
	camera    string
	zones     []string
	decision  event.Decision
	nearest   people.Person
	score     float32
	crop      *picture.Picture
	open      bool
}

func (r *rig) play(c call) (last event.News) {
	began := time.Now().Add(-c.ago)
	n := event.News{
		Change:    event.Change{Step: event.Began, Visit: rand.Text(), Camera: cmp.Or(c.camera, "front"), Decision: event.Unclear},
		Candidate: r.ids[c.nearest], Score: c.score, Crop: c.crop, At: began, FirstSeen: began, LastSeen: began,
	}
	r.Receive(n)
	r.Observed(n.Camera, c.crop, func() area.Set { return area.Set{Masks: []area.Polygon{{{0, 0}, {0.3, 0}, {0.3, 1}, {0, 1}}}} })
	n.Step, n.Zones, n.Event = event.Decided, c.zones, &event.Event{Type: c.decision}
	if c.decision == event.Known {
		n.Event.Person = n.Candidate
	}
	r.Receive(n)
	if n.Step, n.Event, n.LastSeen = event.Ended, nil, began.Add(c.stay); !c.open {
		r.Receive(n)
	}
	return n
}

// visit plays a call, saves it and returns its ID.
func (r *rig) visit(c call) string {
	id := r.play(c).Visit
	check(r.Tend())
	return id
}

func (r *rig) crop(who people.Person, view people.Shot) *picture.Picture {
	p := who.Picture(view)
	return inference.Crop(p, must(testmodel.Load(r.t).Subject(p, 0)).Box)
}

// noise is a picture whose bytes are like no other's.
func noise() *picture.Picture {
	p := picture.NewGrey(48, 48)
	_, _ = rand.Read(p.Planes[0].Pix)
	return p
}

func (r *rig) list(q Query) []Entry {
	page, _, err := r.List(q, 1000)
	check(err)
	return page
}

func (r *rig) entry(id string) Entry {
	for _, e := range r.list(Query{}) {
		if e.ID == id {
			return e
		}
	}
	return Entry{}
}

// trace returns some bytes of a visit's stored face.
func (r *rig) trace(visit string) string {
	face := must(r.Picture(visit, Face))
	return string(face[len(face)-100:])
}

// onDisk reports whether any of the history's files holds the text.
func (r *rig) onDisk(text string) bool {
	for _, path := range must(filepath.Glob(r.path() + "*")) {
		if bytes.Contains(must(os.ReadFile(path)), []byte(text)) {
			return true
		}
	}
	return false
}

func (r *rig) expect(what string, q Query, want ...string) {
	r.t.Helper()
	var got []string
	for _, e := range r.list(q) {
		got = append(got, e.ID)
	}
	if strings.Join(got, " ") != strings.Join(want, " ") {
		r.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
