package configs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// These stop a small file whose aliases expand without end.
const maxValues, maxDepth = 100_000, 32

// decoder walks YAML nodes itself, rather than let the library fill the structs,
// so that each fault is told in the owner's terms and with its line, also when it is found later.
type decoder struct {
	where         func(*yaml.Node) string // "edged.yaml line 3", a variable or a flag
	base          string                  // the folder that relative paths start from
	origins       map[string]string       // where each setting was last given
	values, depth int
}

// target is a setting to be filled in.
type target struct {
	value   reflect.Value
	setting string // "cameras[0].rotate"
	key     string // "rotate"
	tag     reflect.StructTag
}

func (t target) fields() []target {
	var fields []target
	for field, value := range t.value.Fields() {
		if key := field.Tag.Get("yaml"); key != "-" {
			fields = append(fields, target{value, strings.TrimPrefix(t.setting+"."+key, "."), key, field.Tag})
		}
	}
	return fields
}

func (d *decoder) readFile(root reflect.Value, file string) error {
	text, err := readText(file)
	if err != nil {
		return fmt.Errorf("cannot read the settings: %w", err)
	}
	text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")) // no-break spaces come with text copied from a web page
	d.base = filepath.Dir(file)
	d.where = func(n *yaml.Node) string { return fmt.Sprintf("%s line %d", file, n.Line) }
	for documents, seen := yaml.NewDecoder(bytes.NewReader(text)), false; ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return syntaxError(file, text, err)
		case len(document.Content) == 0 || isNull(document.Content[0]):
			continue
		case seen:
			return fmt.Errorf("%s: a second document starts here; remove the --- above it", d.where(document.Content[0]))
		}
		seen = true
		if err := d.decode(target{value: root}, document.Content[0]); err != nil {
			return err
		}
	}
}

func syntaxError(file string, text []byte, err error) error {
	lines := bytes.Split(text, []byte("\n"))
	for i, line := range lines {
		if !utf8.Valid(line) {
			return fmt.Errorf("%s line %d: this is not UTF-8 text; save the file as UTF-8", file, i+1)
		}
	}
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok || fault.Mark.Line < 1 {
		return fmt.Errorf("%s is not valid YAML: %w", file, err)
	}
	line, advice := min(fault.Mark.Line, len(lines)), "check the indentation, and put quotes around text with : # * & or @ in it"
	if bytes.HasPrefix(bytes.TrimLeft(lines[line-1], " "), []byte("\t")) {
		advice = "indent with spaces, not tabs"
	} else if bytes.HasPrefix(lines[line-1], []byte("```")) {
		advice = "remove the ``` lines that came with the copied text"
	}
	// The library's words can quote the text, which may be a password that begins with *.
	message, _, _ := strings.Cut(fault.Message, " '")
	return fmt.Errorf("%s line %d: not valid YAML (%s); %s", file, line, message, advice)
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func (d *decoder) fail(n *yaml.Node, t target, format string, args ...any) error {
	if t.setting == "" {
		t.setting = "the file"
	}
	return fmt.Errorf("%s: %w", d.where(n), faultf(t.setting, format, args...))
}

func (d *decoder) decode(t target, n *yaml.Node) error {
	d.values++
	d.depth++
	defer func() { d.depth-- }()
	if d.values > maxValues || d.depth > maxDepth {
		return d.fail(n, t, "takes the file past its limit of %d values, %d deep", maxValues, maxDepth)
	}
	d.origins[t.setting] = d.where(n)
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	switch kind := t.value.Kind(); {
	case n.Tag != "" && !strings.HasPrefix(n.Tag, "!!"):
		return d.fail(n, t, "begins with !, which means something else in YAML; put the value in quotes")
	case isNull(n) && (kind == reflect.Struct || kind == reflect.Slice):
		// A heading whose lines are all commented out.
		if kind == reflect.Slice {
			t.value.SetZero()
		}
		return nil
	case kind == reflect.Struct:
		return d.decodeSection(t, n)
	case kind == reflect.Slice || kind == reflect.Array:
		return d.decodeList(t, n)
	case n.Kind != yaml.ScalarNode:
		return d.fail(n, t, "must be a single value; put it in quotes if it has brackets or a colon in it")
	}
	text := n.Value
	if isNull(n) && t.value.Type() != reflect.TypeFor[Secret]() {
		text = ""
	}
	if err := setValue(t, text, d.base); err != nil {
		return d.fail(n, t, "%v", err)
	}
	return nil
}

func (d *decoder) decodeSection(t target, n *yaml.Node) error {
	fields := t.fields()
	if n.Kind != yaml.MappingNode {
		return d.fail(n, t, "must hold lines such as \"%s: …\", with a space after the colon", fields[0].key)
	}
	// Merged settings come first, wherever the << stands, so that the section's own win.
	for i := 0; i < len(n.Content); i += 2 {
		if n.Content[i].Value == "<<" {
			if err := d.decode(t, n.Content[i+1]); err != nil {
				return err
			}
		}
	}
	given := map[string]int{}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		if key.Value == "<<" {
			continue
		}
		field, ok := fieldFor(fields, key.Value)
		if !ok {
			return fmt.Errorf("%s: %s", d.where(key), unknownSetting(t, key.Value))
		}
		if line, twice := given[field.key]; twice {
			return d.fail(key, field, "is given twice, first on line %d; keep one", line)
		}
		given[field.key] = key.Line
		if field.value.Type() == reflect.TypeFor[Secret]() && swallowed(key, n.Content[i+1]) {
			return d.fail(key, field, "begins with # or &, which mean something else in YAML; put it in quotes")
		}
		if err := d.decode(field, n.Content[i+1]); err != nil {
			return err
		}
	}
	return nil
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

func (d *decoder) decodeList(t target, n *yaml.Node) error {
	items := n.Content
	if n.Kind != yaml.SequenceNode {
		items = []*yaml.Node{n} // `people: Ada` means a list of one
	}
	if t.value.Kind() == reflect.Array {
		if len(items) != t.value.Len() {
			return d.fail(n, t, "must be a corner such as [0.25, 0.5]")
		}
	} else {
		t.value.SetZero()
		t.value.Grow(len(items))
		t.value.SetLen(len(items))
	}
	for i, item := range items {
		element := target{value: t.value.Index(i), setting: fmt.Sprintf("%s[%d]", t.setting, i), tag: t.tag}
		if rule, ok := element.value.Addr().Interface().(*Rule); ok {
			*rule = DefaultRule()
		}
		if err := d.decode(element, item); err != nil {
			return err
		}
	}
	return nil
}

// originOf tells where a setting was given or, if it was left out, the nearest section around it.
func (d *decoder) originOf(setting string) string {
	for setting != "" {
		if origin, ok := d.origins[setting]; ok {
			return origin
		}
		setting = setting[:max(0, strings.LastIndexAny(setting, ".["))]
	}
	return "settings"
}
