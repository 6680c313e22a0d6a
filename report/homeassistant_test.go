package report

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"edged/internal/testkit/mosquitto"
)

// The options that Home Assistant knows, from the schemas in its source
// (homeassistant/components/mqtt). It drops an unknown option in silence, so a
// misspelt one would show nowhere else. A star marks what we must give.
const commonOptions = "*unique_id *name *device *origin *availability_topic default_entity_id entity_category icon " +
	"json_attributes_topic json_attributes_template "

var platformOptions = map[string]string{
	"binary_sensor": "*state_topic value_template device_class payload_on payload_off",
	"button":        "*command_topic payload_press device_class",
	"event":         "*state_topic *event_types value_template device_class",
	"image":         "*image_topic content_type",
	"sensor":        "*state_topic value_template device_class state_class unit_of_measurement",
	"switch":        "*command_topic state_topic value_template payload_on payload_off state_on state_off",
	"update":        "state_topic command_topic payload_install device_class title",
}

var discoveryTopic = regexp.MustCompile(`^homeassistant/(\w+)/(?:[a-zA-Z0-9_-]+/)?[a-zA-Z0-9_-]+/config$`)

// discover reads retained messages as Home Assistant does, and returns the
// entities by platform and name.
func discover(t *testing.T, retained map[string]string) map[string]entity {
	t.Helper()
	found := map[string]entity{}
	add := func(platform string, e entity) {
		checkOptions(t, platform, e)
		found[platform+" "+e["name"].(string)] = e
	}
	for topic, text := range retained {
		if !strings.HasPrefix(topic, "homeassistant/") {
			continue
		}
		match := discoveryTopic.FindStringSubmatch(topic)
		if match == nil {
			t.Fatalf("%s is not a discovery topic", topic)
		}
		message := decode[entity](t, text)
		if match[1] != "device" {
			add(match[1], message)
			continue
		}
		delete(message, "components")
		for _, component := range decode[struct{ Components map[string]entity }](t, text).Components {
			platform := component["platform"].(string)
			if delete(component, "platform"); len(component) > 0 {
				maps.Copy(component, message)
				add(platform, component)
			}
		}
	}
	return found
}

func checkOptions(t *testing.T, platform string, e entity) {
	t.Helper()
	known := strings.Fields(commonOptions + platformOptions[platform])
	for key := range e {
		if !slices.Contains(known, key) && !slices.Contains(known, "*"+key) {
			t.Errorf("%s %v has the unknown option %s", platform, e["name"], key)
		}
	}
	for _, key := range known {
		if key, required := strings.CutPrefix(key, "*"); required && e[key] == nil {
			t.Errorf("%s %v lacks %s", platform, e["name"], key)
		}
	}
}

// announce runs a device until its retained messages are complete.
func announce(g *rig) {
	g.start().visit("a1")
	g.drain()
	g.stop()
}

func TestHomeAssistantFindsWhatTheSettingsAllow(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	g := newRig(t, b)
	always := []string{
		"event Visit", "event Notice", "sensor Last person", "sensor People present", "sensor Model version", "sensor Events lost",
		"binary_sensor Problem", "binary_sensor Ada Lovelace", "binary_sensor " + awkward,
		"binary_sensor Camera front", "binary_sensor Camera back/yard #2",
	}
	shipped, offered := dashboardEntities(t), map[string]bool{}
	expect := func(want ...string) {
		t.Helper()
		announce(g)
		retained := b.Retained()
		found := discover(t, retained)
		if got := slices.Sorted(maps.Keys(found)); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("found %q\nwant  %q", got, want)
		}
		unique := map[any]bool{}
		for _, e := range found {
			checkTemplates(t, e, retained)
			unique[e["unique_id"]] = true
			if id, ok := e["default_entity_id"].(string); ok {
				offered[id] = true
			}
		}
		if len(unique) != len(found) {
			t.Errorf("%d entities share %d unique ids", len(found), len(unique))
		}
	}

	g.settings.Commands, g.settings.Snapshots = true, true
	withFrames := slices.Clone(always)
	for i := range frames {
		withFrames = append(withFrames, fmt.Sprint("image Visitor ", i+1))
	}
	expect(append(withFrames, "switch Pause", "switch Armed", "button Test alert", "image Snapshot", "update Model", "sensor Temperature")...)
	g.settings.Commands, g.settings.Snapshots, g.state.Update, g.state.Temperature = false, false, nil, nil
	expect(append(always, "binary_sensor Alerts armed", "binary_sensor Paused")...)
	g.settings.HomeAssistant.Discovery = false
	expect()

	if !maps.Equal(shipped, offered) {
		t.Errorf("the dashboard shows %v\nthe device offers %v", shipped, offered)
	}
}

// checkTemplates makes sure that each field that a template reads is in its topic's payload.
func checkTemplates(t *testing.T, e entity, retained map[string]string) {
	t.Helper()
	for template, topic := range map[string]string{"value_template": "state_topic", "json_attributes_template": "json_attributes_topic"} {
		text, _ := e[template].(string)
		for _, field := range regexp.MustCompile(`value_json\.(\w+)`).FindAllStringSubmatch(text, -1) {
			if _, ok := decode[entity](t, retained[e[topic].(string)])[field[1]]; !ok {
				t.Errorf("%v reads %s, which %v lacks", e["name"], field[1], e[topic])
			}
		}
	}
}

func dashboardEntities(t *testing.T) map[string]bool {
	view, err := os.ReadFile("../configs/dashboards/home-assistant-view.yaml")
	if err == nil {
		err = yaml.Unmarshal(view, new(map[string]any))
	}
	if err != nil {
		t.Fatal(err)
	}
	ids := map[string]bool{}
	for _, id := range regexp.MustCompile(`\w+\.edged_porch_\w+`).FindAllString(string(view), -1) {
		ids[id] = true
	}
	return ids
}

func TestDiscoveryIsSentAgainWhenHomeAssistantStarts(t *testing.T) {
	t.Parallel()
	b := mosquitto.Start(t)
	all := b.Subscribe("#")
	newRig(t, b).start()
	all.WaitFor("edged/porch/status", online)
	b.Publish("homeassistant/status", online, false)
	all.WaitFor("device/edged_porch/config", "components")
	all.WaitFor("edged/porch/person/a1", "Ada")
}
