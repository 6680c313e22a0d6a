// Package monitor remembers and measures what recognition does, for the console: live views,
// recent visits, the event stream and the metrics. All of it is in memory.
//
// The daemon calls [Camera.Observed] after each frame and [Monitor.Record] for each event. Neither
// ever waits for a viewer, and pictures are encoded by whoever asks for them.
package monitor

import (
	"math"
	"sync"

	"edged/console/api"
	"edged/gallery"
	"edged/internal/event"
	"edged/visit"
)

// Monitor is safe for concurrent use.
type Monitor struct {
	Visits  *Visits
	Events  *Events
	Metrics *Metrics

	mu      sync.Mutex
	cameras map[string]*Camera
}

// New returns a monitor that keeps up to recentVisits visits. index returns the current index,
// whose model draws their frontal views.
func New(index func() *gallery.Index, recentVisits int) *Monitor {
	return &Monitor{
		Visits:  &Visits{index: index, limit: recentVisits},
		Events:  &Events{streams: map[chan event.Event]struct{}{}},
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

// Record notes an event and the outcome that it came from. It keeps the outcome's crop.
func (m *Monitor) Record(e event.Event, outcome visit.Outcome) {
	m.Metrics.eventCounter(e.Camera, e.Type).Inc()
	m.Visits.add(e, outcome) // First, so that whoever hears of the event finds the visit.
	m.Events.publish(e)
}

// FaceOf puts a sighting in the API's terms.
func FaceOf(s visit.Sighting) api.Face {
	face := api.Face{
		Box:       api.Box{round(s.Box.X), round(s.Box.Y), round(s.Box.W), round(s.Box.H)},
		Yaw:       round(s.Yaw),
		Decision:  string(s.Match.Decision),
		Candidate: s.Match.Name,
		Score:     s.Match.Score,
		Reason:    s.Reason,
	}
	if s.Match.Decision == event.Known {
		face.Name = s.Match.Name
	}
	return face
}

func round(x float32) int { return int(math.Round(float64(x))) }
