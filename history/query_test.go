package history

import (
	"cmp"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"edged/internal/event"
	"edged/internal/people"
)

func oneOf[T any](random *mathrand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func TestPagesAndDaysAreWhatAScanFinds(t *testing.T) {
	r, random := newRig(t, people.Ada, people.Ben), mathrand.New(mathrand.NewPCG(1, 2))
	var all []Visit
	for i := range 400 {
		c := call{
			ago: time.Duration(i*7%400) * 100 * time.Minute, stay: time.Duration(random.IntN(90)) * time.Minute,
			camera: oneOf(random, "front", "front door"), zones: oneOf(random, nil, []string{"gate"}, []string{"steps", "gate"}, []string{"steps"}),
			decision: oneOf(random, event.Decisions()...), nearest: oneOf(random, people.Ada, people.Ben),
		}
		all = append(all, r.pending[r.play(c).Visit].Visit)
		if i%97 == 0 { // The last few stay in memory.
			check(r.Tend())
		}
	}
	slices.SortFunc(all, func(a, b Visit) int { return cmp.Compare(b.Key, a.Key) })
	zone := time.FixedZone("far east", 13*3600)
	for range 200 {
		q := Query{
			From: oneOf(random, 0, oneOf(random, all...).Key), Before: oneOf(random, 0, oneOf(random, all...).Key),
			Person: oneOf(random, "", r.ids[people.Ada]), Camera: oneOf(random, "", "FRONT", "back"), Zone: oneOf(random, "", "gate"),
			Decision: oneOf(random, "", "", event.Known, event.Unclear),
		}
		var want, got []string
		for _, v := range all {
			if v.Key >= q.From && (q.Before == 0 || v.Key < q.Before) && (q.Person == "" || v.Person == q.Person) && (q.Decision == "" || v.Decision == q.Decision) &&
				(q.Camera == "" || q.Camera == "FRONT" && v.Camera == "front") && (q.Zone == "" || slices.Contains(v.Zones, q.Zone)) {
				want = append(want, v.ID)
			}
		}
		for paged, more := q, true; more; more = paged.Before != 0 {
			page, next, err := r.List(paged, 1+random.IntN(40))
			check(err)
			for _, e := range page {
				got = append(got, e.ID)
			}
			paged.Before = next
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%+v: got %d visits, want %d", q, len(got), len(want))
		}
		if q.Decision == "" {
			checkDays(r, q, zone)
		}
	}
}

func checkDays(r *rig, q Query, zone *time.Location) {
	want := map[string][2]time.Time{}
	for _, e := range r.list(q) {
		if row := e.Key.Time().In(zone).Format(time.DateOnly) + e.Person; e.Person != "" {
			want[row] = [2]time.Time{e.Key.Time(), cmp.Or(want[row][1], e.Ended())}
		}
	}
	rows, next, err := r.Days(q, zone)
	if err != nil || next != 0 || len(rows) != len(want) {
		r.t.Fatalf("%+v: %d rows, want %d: %v", q, len(rows), len(want), err)
	}
	for _, row := range rows {
		if w := want[row.Day.Format(time.DateOnly)+row.Person]; !w[0].Equal(row.First) || !w[1].Equal(row.Last) {
			r.t.Fatalf("%+v: got %v, want %v", q, row, w)
		}
	}
}

func TestADayStartsWhereTheClocksSkipMidnight(t *testing.T) {
	zone, err := time.LoadLocation("America/Havana")
	if err != nil {
		t.Skip(err)
	}
	for at := time.Date(2026, 1, 1, 0, 30, 0, 0, zone); at.Year() == 2026; at = at.Add(time.Hour) {
		if start := midnightOf(at); start.After(at) || start.Day() != at.Day() || start.Add(-time.Second).Day() == at.Day() {
			t.Fatalf("the day of %v starts at %v", at, start)
		}
	}
}

// BenchmarkAMillionVisits has 200 people at four cameras over 29 days. It reports the heap that stays in use.
func BenchmarkAMillionVisits(b *testing.B) {
	r, random := newRig(b), mathrand.New(mathrand.NewPCG(1, 2))
	start := time.Now().Add(-29 * day)
	check(r.file.create(header{Format: format}))
	for first := 0; first < MaxVisits; first += 50_000 {
		check(r.file.update(func(s *store) error {
			ids := make([]string, 50_000)
			for i := range ids {
				ids[i] = rand.Text()
			}
			slices.Sort(ids) // bbolt inserts in order much faster
			for i, id := range ids {
				v := Visit{
					Key: KeyAt(start.Add(time.Duration(first+i) * 2500 * time.Millisecond)), ID: id, Millis: 2000,
					Camera: fmt.Sprint("camera ", random.IntN(4)), Decision: oneOf(random, event.Decisions()...),
				}
				if v.Camera != "camera 0" {
					v.Zones = oneOf(random, []string{"gate"}, []string{"gate", "steps"})
				}
				if v.Decision == event.Known {
					v.Person = fmt.Sprintf("%016x", random.IntN(200))
				}
				check(cmp.Or(s.register(member{ID: v.Person}), s.putVisit(v)))
			}
			return nil
		}))
	}
	middle := KeyAt(start.Add(14 * day))
	for name, q := range map[string]Query{
		"newest": {}, "middle": {Before: middle}, "person": {Person: fmt.Sprintf("%016x", 7), Before: middle}, "no match": {Camera: "camera 0", Zone: "gate"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _, err := r.List(q, 1000)
				check(err)
			}
		})
	}
	b.Run("days", func(b *testing.B) {
		for b.Loop() {
			_, _, err := r.Days(Query{Before: middle}, time.UTC)
			check(err)
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc>>20), "heap-MB")
		b.ReportMetric(float64(must(os.Stat(r.path())).Size()>>20), "file-MB")
	})
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			check(r.file.close())
			must(r.file.open())
		}
	})
}
