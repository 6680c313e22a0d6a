package report

import (
	"maps"
	"sync"
	"time"
)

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
