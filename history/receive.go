package history

import (
	"time"

	"edged/internal/event"
	"edged/internal/picture"
)

const (
	// saveOpenAfter bounds what a power cut takes of a visit that is under way.
	saveOpenAfter = 10 * time.Second
	// While the disk fails, this many visits wait for it, and the first of them with their pictures.
	maxPending, maxPendingPictures = 1000, 64
)

// pending is a visit that is open, or not yet on the disk as it ended.
type pending struct {
	Visit
	ended bool
	// unsavedSince is zero while the disk has all that is known.
	unsavedSince time.Time
	version      int

	face       *picture.Picture
	scene      *scene
	wantsScene bool
	resembles  string
	faceless   bool // it resembled someone who has been erased
}

// Receive notes a change of a visit.
func (h *History) Receive(n event.News) {
	settings := h.Recording()
	h.mu.Lock()
	defer h.mu.Unlock()
	if n.Step == event.Began && settings.Keep > 0 && len(h.pending) < maxPending {
		h.count = (h.count + 1) % (1 << countBits)
		h.pending[n.Visit] = &pending{Visit: Visit{Key: KeyAt(n.FirstSeen) | h.count, ID: n.Visit, Camera: n.Camera}}
		if len(h.undated) < maxUndated && !h.clockSynced() {
			h.undated = append(h.undated, undated{n.Visit, h.pending[n.Visit].Key, n.FirstSeen})
		}
	}
	p := h.pending[n.Visit]
	if p == nil {
		return
	}
	p.Millis, p.Zones, p.ended = n.LastSeen.Sub(n.FirstSeen).Milliseconds(), n.Zones, n.Step == event.Ended
	if !p.Corrected {
		p.decide(n)
	}
	if settings.KeepPictures > 0 && len(h.pending) <= maxPendingPictures && !p.faceless {
		p.wantsScene = p.wantsScene || n.Crop != p.face && n.LastSeen.Equal(n.At)
		p.face = n.Crop
	}
	if p.version++; p.unsavedSince.IsZero() {
		p.unsavedSince = time.Now()
	}
	h.rouse()
}

// decide keeps what the visit's last event said, unless it has turned out to be a print or a screen.
func (p *pending) decide(n event.News) {
	if e := n.Event; e != nil {
		p.Decision, p.Person, p.Reason = e.Type, e.Person, e.Reason
	}
	if p.Picture = n.Picture; p.Picture {
		p.Decision, p.Person = event.Unclear, ""
	}
	if p.ended && p.Decision == "" {
		p.Decision = event.Unclear
	}
	if p.Decision == event.Known || p.Decision == event.Unknown {
		p.resembles = ""
	} else if n.Score >= event.LeastResemblance {
		p.resembles = n.Candidate
	}
}

// soFar takes an open visit to have lasted until now, since nothing is heard of one that just goes on.
func (p *pending) soFar() Visit {
	v := p.Visit
	if !p.ended {
		v.Millis = max(v.Millis, time.Since(v.Key.Time()).Milliseconds())
	}
	return v
}

func (p *pending) due() bool {
	return p.ended || p.awaitsSaving() && time.Since(p.unsavedSince) >= saveOpenAfter
}

func (p *pending) awaitsSaving() bool { return p.Decision != "" && !p.unsavedSince.IsZero() }

func (h *History) awaitsSaving() bool { return len(h.pendingWhere((*pending).awaitsSaving)) > 0 }

// pendingWhere returns copies.
func (h *History) pendingWhere(match func(*pending) bool) (found []pending) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, p := range h.pending {
		if match(p) {
			found = append(found, *p)
		}
	}
	return found
}
