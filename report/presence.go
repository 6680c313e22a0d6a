package report

import (
	"maps"
	"sync"
	"time"

	"edged/report/outbox"
)

// The stored time of someone in view may lag by half the hold time, within these bounds, to spare the SD card. A kill
// or a power cut can shorten their stay by that much.
const leastLag, mostLag = 10 * time.Second, time.Minute

// presence remembers who was seen within the hold time. It is safe for
// concurrent use.
type presence struct {
	hold time.Duration

	mu    sync.Mutex
	stays map[string]stay // by person
}

type stay struct {
	camera   string // where it began; overlapping cameras would make the latest one flicker
	lastSeen time.Time
}

// see notes a sighting and reports whether it is an arrival.
func (p *presence) see(person, camera string, now time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	before, ok := p.stays[person]
	arrival := !ok || now.Sub(before.lastSeen) >= p.hold
	if !arrival {
		camera = before.camera
	}
	p.stays[person] = stay{camera, now}
	return arrival
}

// present returns the stays that have not ended, by person.
func (p *presence) present(now time.Time) map[string]stay {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.stays, func(_ string, s stay) bool { return now.Sub(s.lastSeen) >= p.hold })
	return maps.Clone(p.stays)
}

// restorePresence goes by the wall clock, so a stay ends as soon as a Pi learns that it was off for hours.
func (r *Reporter) restorePresence() {
	now := time.Now().Round(0)
	for person, seen := range r.outbox.Present() {
		if seen.Time.After(now) {
			seen.Time = now
		}
		r.presence.see(person, seen.Camera, seen.Time)
	}
}

// storePresence has the outbox's next write include who is present, if that has changed or a stored time lags by more than lag.
func (r *Reporter) storePresence(lag time.Duration) {
	present := map[string]outbox.Sighting{}
	for person, s := range r.presence.present(time.Now()) {
		if r.names[person] != "" {
			present[person] = outbox.Sighting{Camera: s.camera, Time: s.lastSeen.UTC()}
		}
	}
	if !maps.EqualFunc(present, r.outbox.Present(), func(now, stored outbox.Sighting) bool { return now.Time.Sub(stored.Time).Abs() <= lag }) {
		r.outbox.SetPresent(present)
	}
}

func (r *Reporter) tendPresence() {
	r.storePresence(min(max(r.presence.hold/2, leastLag), mostLag))
}
