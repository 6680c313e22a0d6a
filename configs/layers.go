package configs

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// FromConsole is the origin of a value that was saved in the console.
const FromConsole = "the console"

// Layers are the settings together with what they were made from, so that the console can change its own layer.
// They never change: Change returns new ones.
type Layers struct {
	// base is the defaults, the file, the variables and the flags, not yet checked.
	base Settings
	// given says where each value of base was written, and fixed names the variable or flag behind a setting.
	given, fixed map[string]string
	// adjust is a command's last word, under the name adjuster.
	adjust   func(*Settings)
	adjuster string

	saved []entry
	// unreadable is why the saved layer is not in use.
	unreadable error

	settings Settings
	applied  []entry
	adjusted []string
	problem  string
}

// Over puts the console's layer over settings that come from no file.
func Over(base Settings) (*Layers, error) { return (&Layers{base: base}).withSaved() }

func (l *Layers) withSaved() (*Layers, error) {
	l.saved, l.unreadable = readLayer(l.base)
	return l.resolved()
}

// Adjusted lets a command have the last word. The console cannot change what adjust sets, and is told of origin.
func (l *Layers) Adjusted(origin string, adjust func(*Settings)) (*Layers, error) {
	next := *l
	next.adjuster, next.adjust = origin, func(s *Settings) {
		if l.adjust != nil {
			l.adjust(s)
		}
		adjust(s)
	}
	return next.resolved()
}

// Settings returns the checked result of all layers.
func (l *Layers) Settings() Settings { return cloned(l.settings) }

// Problem says which of the console's values are not in use although the file has not replaced them, and why.
func (l *Layers) Problem() string { return l.problem }

// Origins names, for each setting that is no default, the file's line, FromConsole, the variable or the flag.
func (l *Layers) Origins() map[string]string {
	origins, defaults := l.Fixed(), Default()
	for _, leaf := range leavesOf(&l.settings) {
		usual, isUsual := leafAt(&defaults, leaf.key)
		switch {
		case origins[leaf.setting] != "":
		case slices.ContainsFunc(l.applied, func(e entry) bool { return e.key == leaf.key }):
			origins[leaf.setting] = FromConsole
		case isUsual && digest(usual.value) == digest(leaf.value), !isUsual && digest(leaf.value) == "":
		default:
			if filed, ok := leafAt(&l.base, leaf.key); ok && l.given[filed.setting] != "" {
				origins[leaf.setting] = l.given[filed.setting]
			}
		}
	}
	return origins
}

// Fixed names the variable or flag behind each setting that the console cannot change.
func (l *Layers) Fixed() map[string]string {
	fixed := map[string]string{}
	for _, leaf := range leavesOf(&l.settings) {
		if origin := l.fixedBy(leaf.key); origin != "" {
			fixed[leaf.setting] = origin
		}
	}
	return fixed
}

// fixedBy names what keeps the console from changing a setting, if anything does.
func (l *Layers) fixedBy(k key) string {
	switch {
	case k.isShape():
		return "" // Shapes are drawn on the picture, wherever the camera was named.
	case slices.Contains(l.adjusted, k.String()):
		return l.adjuster
	case k.Camera != "":
		return l.fixed["cameras"]
	}
	return l.fixed[k.Setting]
}

// resolved works out the settings. Where the file has come to contradict the console, as few of the console's values as
// will do are set aside: a daemon that refused to start would leave no console to mend them in.
func (l *Layers) resolved() (*Layers, error) {
	current := slices.DeleteFunc(slices.Clone(l.saved), func(e entry) bool { return l.overrides(e) || l.outdates(e) })
	l.problem = ""
	if l.unreadable != nil {
		l.problem = l.unreadable.Error()
	}
	err := l.apply(current)
	if err == nil {
		return l, nil
	}
	for _, aside := range suspects(current) {
		if l.apply(slices.DeleteFunc(slices.Clone(current), aside.matches)) == nil {
			l.problem = fmt.Sprintf("what the console saved for %s is set aside, because %v; set it again", aside.name, err)
			return l, nil
		}
	}
	err = l.apply(nil)
	if fault, ok := errors.AsType[*fault](err); ok {
		err = fmt.Errorf("%s: %w", originOf(l.given, fault.setting), fault)
	}
	return nil, err
}

type suspect struct {
	name    string
	matches func(entry) bool
}

// suspects lists each value, then each section, then everything.
func suspects(entries []entry) (all []suspect) {
	for _, e := range entries {
		all = append(all, suspect{e.String(), func(o entry) bool { return o.key == e.key }})
	}
	for _, e := range entries {
		all = append(all, suspect{e.section(), func(o entry) bool { return o.section() == e.section() && !o.isShape() }})
	}
	return append(all, suspect{"every setting", func(entry) bool { return true }})
}

// overrides reports whether a variable or a flag hides an entry for now.
func (l *Layers) overrides(e entry) bool {
	return l.fixed[e.Setting] != "" && e.Camera == "" || l.fixed["cameras"] != "" && e.Camera != "" && !e.isShape()
}

// outdates reports whether the file has changed the value since the console replaced it.
func (l *Layers) outdates(e entry) bool { return e.Replaces != digestAt(&l.base, e.key) }

func (l *Layers) apply(entries []entry) error {
	settings := cloned(l.base)
	for _, e := range entries {
		if _, listed := leafAt(&settings, e.key); !listed && e.isSource() {
			settings.Cameras = append(settings.Cameras, Camera{Name: e.Camera})
		}
	}
	l.applied = nil
	// Logins come last, when it is known which host they would go to.
	for _, logins := range []bool{false, true} {
		if logins {
			l.forgetMovedLogins(&settings)
		}
		for _, e := range entries {
			leaf, ok := leafAt(&settings, e.key)
			if !ok || leaf.isLogin() != logins || logins && !within(hostsOf(leaf.parent), e.Hosts) {
				continue
			}
			leaf.value.SetZero()
			if err := decodePlain(leaf.target, e.Value); err != nil {
				return err
			}
			l.applied = append(l.applied, e)
		}
	}
	settings.Cameras = slices.DeleteFunc(settings.Cameras, func(c Camera) bool {
		return c.Source == "" && slices.ContainsFunc(l.applied, func(e entry) bool { return e.key == key{c.Name, "source"} })
	})
	settings.tidy()
	if fault := settings.check(); fault != nil {
		return fault
	}
	l.settings, l.adjusted = cloned(settings), nil
	if l.adjust != nil {
		l.adjust(&l.settings)
		for _, k := range differences(&settings, &l.settings) {
			l.adjusted = append(l.adjusted, k.String())
		}
	}
	return nil
}

// forgetMovedLogins keeps the file's passwords from following an address that the console has changed.
func (l *Layers) forgetMovedLogins(settings *Settings) {
	for _, leaf := range leavesOf(settings) {
		filed, ok := leafAt(&l.base, leaf.key)
		if ok && leaf.isLogin() && l.fixed[leaf.setting] == "" && !within(hostsOf(leaf.parent), hostsOf(filed.parent)) {
			leaf.value.SetZero()
		}
	}
}

// key names a value that the console can replace. A camera goes by its name, since its place in the list may change.
// It is there for as long as it has a source.
type key struct {
	Camera  string `json:"camera,omitempty"`
	Setting string `json:"setting"`
}

func (k key) String() string {
	if k.Camera == "" {
		return k.Setting
	}
	return fmt.Sprintf("the %s of the camera %q", k.Setting, k.Camera)
}

func (k key) isSource() bool { return k.Camera != "" && k.Setting == "source" }

func (k key) isShape() bool { return k.Camera != "" && (k.Setting == "zones" || k.Setting == "masks") }

func (k key) section() string {
	if k.Camera != "" {
		return "cameras"
	}
	section, _, _ := strings.Cut(k.Setting, ".")
	return section
}

// leaf is a single value, or a whole list other than the cameras.
type leaf struct {
	target

	key    key
	parent target
}

func leavesOf(s *Settings) (leaves []leaf) {
	var walk func(parent target, camera string)
	walk = func(parent target, camera string) {
		for _, field := range parent.fields() {
			switch {
			case field.setting == "cameras":
				for i, c := range s.Cameras {
					walk(field.element(i), c.Name)
				}
			case camera != "":
				if field.key != "name" {
					leaves = append(leaves, leaf{field, key{camera, field.key}, parent})
				}
			case field.value.Kind() == reflect.Struct:
				walk(field, "")
			default:
				leaves = append(leaves, leaf{field, key{Setting: field.setting}, parent})
			}
		}
	}
	walk(rootOf(s), "")
	return leaves
}

func rootOf(s *Settings) target { return target{value: reflect.ValueOf(s).Elem()} }

func leafAt(s *Settings, k key) (leaf, bool) {
	for _, leaf := range leavesOf(s) {
		if leaf.key == k {
			return leaf, true
		}
	}
	return leaf{}, false
}

func digestAt(s *Settings, k key) string {
	if leaf, ok := leafAt(s, k); ok {
		return digest(leaf.value)
	}
	return ""
}

// differences lists the values that a and b do not share.
func differences(a, b *Settings) (keys []key) {
	digests := map[key][2]string{}
	for side, s := range []*Settings{a, b} {
		for _, leaf := range leavesOf(s) {
			pair, seen := digests[leaf.key]
			if pair[side] = digest(leaf.value); !seen {
				keys = append(keys, leaf.key)
			}
			digests[leaf.key] = pair
		}
	}
	return slices.DeleteFunc(keys, func(k key) bool { return digests[k][0] == digests[k][1] })
}
