// Package monitor remembers and measures what recognition does, for the console: live pictures,
// recent visits, the streams of events and changes, and the metrics. All of it is in memory.
//
// The daemon calls [Camera.Observed] after each frame and [Monitor.Receive] for each change. Neither
// ever waits for a viewer, and pictures are encoded by whoever asks for them.
package monitor

import (
	"sync"

	"edged/console/api"
	"edged/gallery"
	"edged/internal/event"
	"edged/visit"
)

// Monitor is safe for concurrent use.
type Monitor struct {
	Visits  *Visits
	Events  *Stream[event.Event]
	Changes *Stream[event.Change]
	Metrics *Metrics

	mu      sync.Mutex
	cameras map[string]*Camera
}

// New returns a monitor that keeps up to recentVisits visits. index returns the current index,
// whose model draws their frontal views.
func New(index func() *gallery.Index, recentVisits int) *Monitor {
	return &Monitor{
		Visits:  &Visits{index: index, limit: recentVisits},
		Events:  newStream[event.Event](),
		Changes: newStream[event.Change](),
		Metrics: newMetrics(),
		cameras: map[string]*Camera{},
	}
}

// Camera returns the named camera's feed, which it adds on first use.
func (m *Monitor) Camera(name string) *Camera {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.cameras[name] == nil {
		m.cameras[name] = &Camera{meter: m.Metrics.forCamera(name)}
	}
	return m.cameras[name]
}

// FindCamera returns a feed that the daemon has added, or nil.
func (m *Monitor) FindCamera(name string) *Camera {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.cameras[name]
}

// Receive notes a change of a visit. It keeps the crop.
func (m *Monitor) Receive(n event.News) {
	if n.Event == nil {
		m.Visits.follow(n)
	} else {
		m.Metrics.eventCounter(n.Camera, n.Event.Type).Inc()
		m.Visits.add(n) // First, so that whoever hears of the event finds the visit.
		m.Events.publish(*n.Event)
	}
	m.Changes.publish(n.Change)
}

// FaceOf puts a sighting in the API's terms.
func FaceOf(s visit.Sighting) api.Face {
	face := api.Face{Decision: string(s.Match.Decision), Candidate: s.Match.Name, Score: s.Match.Score, Reason: s.Reason, Picture: s.Picture}
	face.Box, face.Yaw = s.Rounded()
	if s.Match.Decision == event.Known {
		face.Name = s.Match.Name
	}
	return face
}
