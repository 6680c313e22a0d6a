package fleet

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"edged/configs"
	"edged/gallery"
	"edged/internal/broker"
)

const (
	// settling lets a Home Assistant that has just started subscribe.
	settling = 2 * time.Second
	// maxWithdrawals bounds what is repeated at one start of Home Assistant.
	maxWithdrawals = 1000

	// The retained state only gives a new entity its first value. Home Assistant itself turns it off, a while after
	// the last sighting at any door, so the doors need not agree on anything and a dead one leaves nobody present.
	stateTemplate = `{% if value.startswith('{') %}ON{% elif this.state != 'on' %}OFF{% endif %}`
)

// entities gives each person one presence sensor in Home Assistant. Its topics lie under Home Assistant's
// prefix, because nothing under the fleet's is in the clear.
type entities struct {
	settings configs.MQTT
	device   string
	node     string
	news     chan struct{}

	// announced has the names that were last sent, by mark. It is nil unless this device keeps the list.
	announced map[string]string
	changed   <-chan struct{}

	mu        sync.Mutex
	told      map[string]time.Time // when each person was last reported
	seen      map[string]string    // cameras, by person
	born      time.Time            // zero unless a start of Home Assistant is yet to be answered
	withdrawn map[string]bool
}

type options = map[string]any

var unfitForNode = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func newEntities(settings configs.MQTT, device string, withdrawn []string) *entities {
	e := &entities{
		settings: settings, device: device, node: unfitForNode.ReplaceAllString(settings.Prefix, "_") + "__fleet", news: make(chan struct{}, 1),
		told: map[string]time.Time{}, seen: map[string]string{}, withdrawn: map[string]bool{},
	}
	for _, mark := range withdrawn {
		e.withdrawn[mark] = true
	}
	return e
}

func (e *entities) birthTopic() string { return e.settings.HomeAssistant.Prefix + "/status" }

func (e *entities) topic(mark, leaf string) string {
	return e.settings.HomeAssistant.Prefix + "/binary_sensor/" + e.node + "/" + mark + "/" + leaf
}

func (e *entities) filters() []string {
	if !e.settings.HomeAssistant.Discovery {
		return nil
	}
	return []string{e.birthTopic()}
}

func (e *entities) hear(m broker.Message) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if m.Topic == e.birthTopic() && m.Payload == "online" && !m.Retained {
		e.born = time.Now()
		clear(e.told)
	}
}

func (e *entities) see(person, camera string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.settings.HomeAssistant.Discovery && time.Since(e.told[person]) >= min(e.settings.PresenceHold/4, 10*time.Second) {
		e.told[person], e.seen[person] = time.Now(), camera
		signal(e.news)
	}
}

// sightings returns the news of who is here. What waited for a connection is no news.
func (e *entities) sightings() (messages []broker.Message) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for person, camera := range e.seen {
		if time.Since(e.told[person]) < e.settings.BacklogAfter {
			messages = append(messages, broker.Message{Topic: e.topic(gallery.MarkOf(person), "state/seen"), Payload: encode(options{"door": e.device, "camera": camera})})
		}
	}
	clear(e.seen)
	return messages
}

func encode(o options) string {
	text, _ := json.Marshal(o) // Texts and numbers always encode.
	return string(text)
}

// resign makes the next announcement start afresh, as a new connection needs.
func (e *entities) resign() { e.announced = nil }

// announce returns what brings Home Assistant's entities up to date, if this device keeps the list,
// and whether withdrawnMarks has changed.
func (e *entities) announce(g *gallery.Gallery, keeper bool) (messages []broker.Message, withdrew bool) {
	gone := e.goneAtBirth(g)
	if !keeper {
		e.resign()
		return nil, len(gone) > 0
	}
	// Home Assistant ignores the removal of an entity that it has not discovered since it started.
	for _, mark := range gone {
		messages = append(messages, broker.Message{Topic: e.topic(mark, "config"), Payload: e.config(mark, "Removed")})
		messages = append(messages, e.retain(mark, "", "")...)
	}
	if e.announced != nil && !isClosed(e.changed) {
		return messages, len(gone) > 0
	}
	e.changed = g.Changed()
	names := namesByMark(g)
	for mark, name := range names {
		if was, known := e.announced[mark]; known && was == name {
			continue
		} else if name == "" {
			messages = append(messages, e.retain(mark, "", "")...)
		} else {
			messages = append(messages, e.retain(mark, e.config(mark, name), "away")...)
		}
	}
	e.announced = names
	return messages, len(gone) > 0
}

// namesByMark has an empty name for whoever may have had an entity, and is erased or merged.
func namesByMark(g *gallery.Gallery) map[string]string {
	names := map[string]string{}
	for mark, r := range g.Records() {
		if r.Travels() || !r.Until.IsZero() {
			names[mark] = ""
		}
	}
	for _, p := range g.People() {
		names[gallery.MarkOf(p.ID)] = p.Name
	}
	return names
}

// goneAtBirth returns, once Home Assistant has started, those whose removal it may have missed.
func (e *entities) goneAtBirth(g *gallery.Gallery) (marks []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.born.IsZero() || time.Since(e.born) < settling {
		return nil
	}
	e.born = time.Time{}
	for mark, name := range namesByMark(g) {
		if name != "" {
			delete(e.withdrawn, mark)
		} else if !e.withdrawn[mark] && len(marks) < maxWithdrawals {
			e.withdrawn[mark], marks = true, append(marks, mark)
		}
	}
	return marks
}

func (e *entities) withdrawnMarks() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Sorted(maps.Keys(e.withdrawn))
}

func (e *entities) retain(mark, config, state string) []broker.Message {
	return []broker.Message{{Topic: e.topic(mark, "config"), Payload: config, Retained: true}, {Topic: e.topic(mark, "state"), Payload: state, Retained: true}}
}

func (e *entities) config(mark, name string) string {
	return encode(options{
		"name": name, "unique_id": e.node + "_" + mark, "device_class": "presence",
		"state_topic": e.topic(mark, "state/#"), "value_template": stateTemplate, "off_delay": int(e.settings.PresenceHold.Seconds()),
		"json_attributes_topic": e.topic(mark, "state/seen"),
		"device":                options{"identifiers": []string{e.node}, "name": e.settings.Prefix + " fleet", "model": "edged"},
		"origin":                options{"name": "edged"},
	})
}
