package report

import (
	"fmt"
	"strings"

	"edged/configs"
	"edged/internal/broker"
	"edged/internal/event"
)

// homeAssistant writes MQTT discovery messages. The entities that every device
// has share one message. Each person and camera has one of its own, so that
// enrolling the thousandth person does not resend the other 999.
type homeAssistant struct {
	settings configs.MQTT
	topics   topics
	version  string
}

// An event entity shows its last event until the next, even across its own removal.
// So a removal is an event for it, but only if it shows one of those removed.
const (
	typeRemoved   = "removed"
	eventTemplate = `{% if 'removed' not in value_json %}{{ value }}` +
		`{% elif this.attributes.get('person') in value_json['removed'] %}{"event_type": "` + typeRemoved + `"}{% endif %}`
)

func eventRemoval(people []string) string { return payload(entity{"removed": people}) }

// entity is one entity's discovery options.
type entity map[string]any

// offer is an entity that a device may have.
type offer struct {
	platform, key string
	exists        bool
	options       entity
}

// birthTopic is where Home Assistant says that it has started.
func (h homeAssistant) birthTopic() string { return h.settings.HomeAssistant.Prefix + "/status" }

// node identifies the device. Two sites on one broker differ in their prefix.
func (h homeAssistant) node() string { return level(h.topics.prefix) + "_" + h.topics.device }

func (h homeAssistant) deviceTopic() string {
	return h.settings.HomeAssistant.Prefix + "/device/" + h.node() + "/config"
}

func (h homeAssistant) personTopic(id string) string { return h.sensorTopic("person_" + level(id)) }

func (h homeAssistant) cameraTopic(name string) string { return h.sensorTopic("camera_" + level(name)) }

func (h homeAssistant) sensorTopic(key string) string {
	return h.settings.HomeAssistant.Prefix + "/binary_sensor/" + h.node() + "/" + key + "/config"
}

func (h homeAssistant) device(state State) string {
	fromState := func(name, template string, more entity) entity {
		more["name"], more["state_topic"], more["value_template"] = name, h.topics.state(), template
		return more
	}
	commands := h.settings.Commands
	// The state that an earlier release left on the broker says nothing of a pause.
	armed, paused := onOff("value_json.armed"), onOff("value_json.paused | default(false)")
	update := entity{"name": "Model", "entity_category": "diagnostic", "state_topic": h.topics.update()}
	if commands {
		update["command_topic"], update["payload_install"] = h.topics.command(), commandInstall
	}
	events := func(name, icon, topic string) entity {
		return entity{
			"name": name, "icon": icon, "state_topic": topic + "/#",
			"event_types": append(event.Decisions(), typeRemoved), "value_template": eventTemplate,
		}
	}
	toggle := func(name, icon, shows, on, off string) entity {
		return fromState(name, shows, entity{
			"icon": icon, "command_topic": h.topics.command(), "payload_on": on, "payload_off": off, "state_on": "ON", "state_off": "OFF",
		})
	}
	components := entity{}
	for _, c := range append(h.frames(), []offer{
		{"event", "visit", true, events("Visit", "mdi:face-recognition", h.topics.event())},
		{"event", "notice", true, events("Notice", "mdi:bell", h.topics.notice())},
		{"sensor", "last_person", true, fromState("Last person",
			"{{ value_json.last_person.name[:255] if value_json.last_person else None }}", entity{
				"icon": "mdi:account-clock", "json_attributes_topic": h.topics.state(),
				"json_attributes_template": "{{ (value_json.last_person or {}) | tojson }}",
			})},
		{"sensor", "people_present", true, fromState("People present", "{{ value_json.present_count }}", entity{
			"icon": "mdi:account-group", "state_class": "measurement", "json_attributes_topic": h.topics.state(),
			"json_attributes_template": "{{ {'names': value_json.present} | tojson }}",
		})},
		{"switch", "armed", commands, toggle("Armed", "mdi:shield-home", armed, commandArm, commandDisarm)},
		{"switch", "pause", commands, toggle("Pause", "mdi:eye-off", paused, commandPause, commandResume)},
		{"binary_sensor", "paused", !commands, fromState("Paused", paused, entity{"icon": "mdi:eye-off"})},
		{"binary_sensor", "alerts_armed", !commands, fromState("Alerts armed", armed, entity{"icon": "mdi:shield-home"})},
		{"button", "test_alert", commands, entity{
			"name": "Test alert", "icon": "mdi:bell-ring", "command_topic": h.topics.command(), "payload_press": commandTest,
		}},
		{"image", "snapshot", h.settings.Snapshots, entity{
			"name": "Snapshot", "image_topic": h.topics.snapshot() + "/#", "content_type": "image/jpeg",
		}},
		{"update", "model", state.updatesOn(), update},
		{"sensor", "model_version", true, fromState("Model version", "{{ value_json.model_version }}", entity{
			"entity_category": "diagnostic", "icon": "mdi:package-variant",
		})},
		{"sensor", "temperature", state.Temperature != nil, fromState("Temperature", "{{ value_json.temperature }}", entity{
			"entity_category": "diagnostic", "device_class": "temperature", "state_class": "measurement", "unit_of_measurement": "°C",
		})},
		{"sensor", "events_lost", true, fromState("Events lost", "{{ value_json.events_lost }}", entity{
			"entity_category": "diagnostic", "icon": "mdi:email-remove", "state_class": "total_increasing",
		})},
		{"binary_sensor", "problem", true, fromState("Problem", onOff("value_json.problems"), entity{
			"entity_category": "diagnostic", "device_class": "problem", "json_attributes_topic": h.topics.state(),
			"json_attributes_template": "{{ {'problems': value_json.problems} | tojson }}",
		})},
	}...) {
		// A platform with no options removes the entity, should an earlier
		// configuration have made it. Leaving it out would not.
		component := entity{}
		if c.exists {
			component = c.options
			component["unique_id"] = h.node() + "_" + c.key
			// The shipped dashboard relies on these. Releases without this option arrive
			// at the same from the name.
			component["default_entity_id"] = c.platform + "." + strings.ToLower(strings.ReplaceAll(h.node(), "-", "_")) + "_" + c.key
		}
		component["platform"] = c.platform
		components[c.key] = component
	}
	return h.message(entity{"components": components})
}

// frames are images that name their visit, by which the blueprint finds the right one.
func (h homeAssistant) frames() (offers []offer) {
	for i := range frames {
		offers = append(offers, offer{"image", fmt.Sprint("visitor_", i+1), h.settings.Snapshots, entity{
			"name": fmt.Sprint("Visitor ", i+1), "entity_category": "diagnostic", "content_type": "image/jpeg",
			"image_topic": h.topics.frame(i), "json_attributes_topic": h.topics.frameLabel(i),
		}})
	}
	return offers
}

func (h homeAssistant) person(id, name string) string {
	return h.message(entity{
		"name": name, "unique_id": h.personID(id), "device_class": "presence",
		"state_topic": h.topics.person(id), "value_template": onOff(field("present")),
		"json_attributes_topic": h.topics.person(id), "json_attributes_template": "{{ {'camera': " + field("camera") + "} | tojson }}",
	})
}

func (h homeAssistant) personID(id string) string { return h.node() + "_person_" + level(id) }

// removals removes people's entities. Home Assistant ignores the removal of one
// that it has not discovered since it started, so a nameless one takes its place first.
func (h homeAssistant) removals(people []string) (messages []broker.Message) {
	for _, id := range people {
		nameless := h.message(entity{"name": "Removed", "unique_id": h.personID(id), "state_topic": h.topics.person(id)})
		messages = append(messages, broker.Message{Topic: h.personTopic(id), Payload: nameless}, broker.Message{Topic: h.personTopic(id), Retained: true})
	}
	return messages
}

func (h homeAssistant) camera(name string) string {
	return h.message(entity{
		"name": "Camera " + name, "unique_id": h.node() + "_camera_" + level(name),
		"device_class": "connectivity", "entity_category": "diagnostic",
		"state_topic": h.topics.camera(name), "value_template": onOff(field("online")),
		"json_attributes_topic": h.topics.camera(name), "json_attributes_template": "{{ {'problem': " + field("problem") + "} | tojson }}",
	})
}

// message adds what ties a discovery message to this device.
func (h homeAssistant) message(options entity) string {
	options["device"] = entity{
		"identifiers": []string{h.node()}, "name": "edged " + h.topics.device, "model": "edged", "sw_version": h.version,
	}
	options["origin"] = entity{"name": "edged", "sw_version": h.version}
	options["availability_topic"] = h.topics.status()
	return payload(options)
}

// field reads from a topic that is cleared with its entity. Home Assistant takes
// a moment to remove the entity, and may show it the empty message meanwhile.
func field(name string) string { return "(value_json." + name + " if value else '')" }

// onOff is a template for a binary state. Only constants go into templates, never a user's text.
func onOff(condition string) string { return "{{ 'ON' if " + condition + " else 'OFF' }}" }
