package configs

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v4"
)

// maxValues stops a small file whose aliases expand without end.
const maxValues = 100_000

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func (d *decoder) fail(n *yaml.Node, t target, format string, args ...any) error {
	return fmt.Errorf("%s: %w", d.where(n.Line), faultf(cmp.Or(t.setting, "the file"), format, args...))
}

// respell checks a node as the setting t, and returns a copy in the one spelling that the library cannot misread.
func (d *decoder) respell(t target, n *yaml.Node) (*yaml.Node, error) {
	if d.values++; d.values > maxValues {
		return nil, d.fail(n, t, "takes the file past its limit of %d values", maxValues)
	}
	d.origins[t.setting] = d.where(n.Line)
	n = cmp.Or(n.Alias, n)
	switch kind := t.value.Kind(); {
	case n.Tag != "" && !strings.HasPrefix(n.Tag, "!!"):
		return nil, d.fail(n, t, "begins with !, which means something else in YAML; put the value in quotes")
	case kind == reflect.Struct:
		return d.respellSection(t, n)
	case kind == reflect.Slice && isNull(n):
		return n, nil
	case kind == reflect.Slice || kind == reflect.Array:
		return d.respellList(t, n)
	}
	return d.respellValue(t, n)
}

func (d *decoder) respellList(t target, n *yaml.Node) (*yaml.Node, error) {
	items := n.Content
	if n.Kind != yaml.SequenceNode {
		items = []*yaml.Node{n} // `people: Ada` means a list of one
	}
	if t.value.Kind() == reflect.Array && len(items) != t.value.Len() {
		return nil, d.fail(n, t, "must be a corner such as [0.25, 0.5]")
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Line: n.Line}
	for i, item := range items {
		item, err := d.respell(t.item(i), item)
		if err != nil {
			return nil, err
		}
		list.Content = append(list.Content, item)
	}
	return list, nil
}

func (d *decoder) respellSection(t target, n *yaml.Node) (*yaml.Node, error) {
	fields := t.fields()
	if n.Kind != yaml.MappingNode && !isNull(n) { // null is a heading whose lines are all commented out
		return nil, d.fail(n, t, "must hold lines such as \"%s: …\", with a space after the colon", fields[0].key)
	}
	section := &yaml.Node{Kind: yaml.MappingNode, Line: n.Line}
	for i := 0; i < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		field, known := fieldFor(fields, key.Value)
		switch {
		case key.ShortTag() == "!!merge":
			field = t
		case !known:
			return nil, fmt.Errorf("%s: %s", d.where(key.Line), unknownSetting(t, key.Value))
		case field.value.Type() == reflect.TypeFor[Secret]() && swallowed(key, value):
			return nil, d.fail(key, field, "begins with # or &, which mean something else in YAML; put it in quotes")
		default:
			key = &yaml.Node{Kind: yaml.ScalarNode, Line: key.Line, Tag: "!!str", Value: field.key}
		}
		value, err := d.respell(field, value)
		if err != nil {
			return nil, err
		}
		section.Content = append(section.Content, key, value)
	}
	return section, nil
}

// swallowed reports whether YAML took a value for a comment or an anchor, and left nothing.
func swallowed(key, value *yaml.Node) bool {
	comment := key.LineComment + value.LineComment
	return value.Value == "" && isNull(value) && (value.Anchor != "" || len(comment) > 1 && comment[1] != ' ')
}

// fieldFor forgives letter case, and a hyphen for an underscore.
func fieldFor(fields []target, key string) (target, bool) {
	for _, field := range fields {
		if strings.EqualFold(field.key, strings.ReplaceAll(key, "-", "_")) {
			return field, true
		}
	}
	return target{}, false
}

func (d *decoder) respellValue(t target, n *yaml.Node) (*yaml.Node, error) {
	if n.Kind != yaml.ScalarNode {
		return nil, d.fail(n, t, "must be a single value; put it in quotes if it has brackets or a colon in it")
	}
	text := n.Value
	if isNull(n) && t.value.Type() != reflect.TypeFor[Secret]() {
		text = ""
	}
	tag, text, err := checkValue(t, text, d.base)
	if err != nil {
		return nil, d.fail(n, t, "%v", err)
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Line: n.Line, Tag: tag, Value: text}, nil
}
