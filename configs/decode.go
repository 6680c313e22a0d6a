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

// decoder fills settings from YAML, and remembers where each was given, for faults that are found later.
type decoder struct {
	where   func(line int) string // "edged.yaml line 3", a variable or a flag
	base    string                // the folder that relative paths start from
	origins map[string]string     // by setting
	fixed   map[string]string     // the variable or flag, by the setting that it gives
	values  int                   // respelled so far
}

func newDecoder() *decoder {
	return &decoder{origins: map[string]string{}, fixed: map[string]string{}}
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

// item stands for an element of a list.
func (t target) item(i int) target {
	return target{value: reflect.New(t.value.Type().Elem()).Elem(), setting: fmt.Sprintf("%s[%d]", t.setting, i), tag: t.tag}
}

// decode checks what the owner wrote, and has the library fill t with it.
func (d *decoder) decode(t target, n *yaml.Node) error {
	n, err := d.respell(t, n)
	if err != nil {
		return err
	}
	err = n.Load(t.value.Addr().Interface())
	if fault, ok := errors.AsType[*yaml.LoadError](err); ok {
		return fmt.Errorf("%s: %s", d.where(max(fault.Mark.Line, 1)), fault.Message)
	} else if err != nil {
		return fmt.Errorf("%s: %w", d.where(n.Line), err)
	}
	return nil
}

// UnmarshalYAML starts each rule from the defaults.
func (r *Rule) UnmarshalYAML(n *yaml.Node) error {
	type plain Rule
	*r = DefaultRule()
	return n.Load((*plain)(r))
}

func (d *decoder) readFile(root reflect.Value, file string) error {
	text, err := readText(file)
	if err != nil {
		return fmt.Errorf("cannot read the settings: %w", err)
	}
	text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")) // no-break spaces come with text copied from a web page
	d.base = filepath.Dir(file)
	d.where = func(line int) string { return fmt.Sprintf("%s line %d", file, line) }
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
			return fmt.Errorf("%s: a second document starts here; remove the --- above it", d.where(document.Content[0].Line))
		}
		seen = true
		if err := d.decode(target{value: root}, document.Content[0]); err != nil {
			return err
		}
	}
}

func syntaxError(file string, text []byte, err error) error {
	for i, line := range bytes.Split(text, []byte("\n")) {
		if !utf8.Valid(line) {
			return fmt.Errorf("%s line %d: this is not UTF-8 text; save the file as UTF-8", file, i+1)
		}
	}
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok || fault.Mark.Line < 1 {
		return fmt.Errorf("%s is not valid YAML: %w", file, err)
	}
	// The library's words can quote the text, which may be a password that begins with *.
	message, _, _ := strings.Cut(fault.Message, " '")
	return fmt.Errorf("%s line %d: not valid YAML (%s); indent with spaces, and put quotes around text with : # * & or @ in it",
		file, fault.Mark.Line, message)
}

// originOf tells where a setting was given or, if it was left out, the nearest section around it.
func originOf(origins map[string]string, setting string) string {
	for setting != "" {
		if origin, ok := origins[setting]; ok {
			return origin
		}
		setting = setting[:max(0, strings.LastIndexAny(setting, ".["))]
	}
	return "settings"
}
