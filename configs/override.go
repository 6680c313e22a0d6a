package configs

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// override applies EDGED_* variables, then flags.
func (d *decoder) override(root reflect.Value, from Sources) error {
	leaves := map[string]target{}
	collectLeaves(target{value: root}, leaves)
	// As the flags are called.
	leaves["EDGED_MQTT"], leaves["EDGED_LISTEN"] = leaves["EDGED_MQTT_URL"], leaves["EDGED_CONSOLE_LISTEN"]
	for _, entry := range from.Environ {
		name, text, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, "EDGED_") || text == "" {
			continue
		}
		if err := d.setVariable(leaves, name, text); err != nil {
			return err
		}
	}
	for _, flag := range from.Flags {
		leaf, ok := leaves[variableFor(flag.Setting)]
		if !ok {
			return fmt.Errorf("%s: there is no setting %s", flag.Name, flag.Setting)
		}
		if flag.Value == "" {
			continue
		}
		if err := d.setText(leaf, flag.Name, flag.Value); err != nil {
			return err
		}
	}
	return nil
}

// setVariable refuses only a near miss among the names that are no setting: the command line
// reads some of its own, and Kubernetes invents EDGED_PORT and its like.
func (d *decoder) setVariable(leaves map[string]target, name, text string) error {
	if leaf, ok := leaves[name]; ok {
		return d.setText(leaf, name, text)
	}
	if meant, distance := nearest(name, slices.Sorted(maps.Keys(leaves))); distance <= 2 && name != "EDGED_CAMERA" {
		return fmt.Errorf("%s is no setting; did you mean %s?", name, meant)
	}
	return nil
}

func variableFor(setting string) string {
	return "EDGED_" + strings.ToUpper(strings.ReplaceAll(setting, ".", "_"))
}

// collectLeaves finds everything that is not a section, by the name of its variable.
func collectLeaves(t target, into map[string]target) {
	if t.value.Kind() != reflect.Struct {
		into[variableFor(t.setting)] = t
		return
	}
	for _, field := range t.fields() {
		collectLeaves(field, into)
	}
}

// setText takes a single value literally, so that a password needs no quoting.
// A list is YAML in brackets, or plain words between commas.
func (d *decoder) setText(t target, origin, text string) error {
	d.base, d.where = "", func(int) string { return origin }
	d.fixed[t.setting] = origin
	for setting := range d.origins {
		if strings.HasPrefix(setting, t.setting+"[") {
			delete(d.origins, setting)
		}
	}
	if t.value.Kind() != reflect.Slice {
		return d.decode(t, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text})
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "[") {
		text = "[" + text + "]"
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return fmt.Errorf("%s must be a YAML list, such as [a, b]", origin)
	}
	return d.decode(t, document.Content[0])
}
