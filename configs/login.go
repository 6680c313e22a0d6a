package configs

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

func (t target) isPath() bool {
	_, tagged := t.tag.Lookup("path")
	return tagged
}

func (t target) isSecret() bool { return t.value.Type() == reflect.TypeFor[Secret]() }

func (t target) isAddress() bool { return t.value.Type() == reflect.TypeFor[URL]() }

// isLogin reports whether a value was meant for its section's host alone.
func (t target) isLogin() bool { return t.isSecret() || t.isPath() }

// hostsOf lists the scheme, host and port of each address in a section.
func hostsOf(section target) (hosts []string) {
	for _, field := range section.fields() {
		if !field.isAddress() || field.value.String() == "" {
			continue
		}
		scheme, rest, isURL := strings.Cut(strings.ToLower(field.value.String()), "://")
		if !isURL { // a broker's short form, or a local camera
			scheme, rest = "mqtt", scheme
		}
		authority := rest[:strings.IndexAny(rest+"/", "/?#")]
		hosts = append(hosts, scheme+"://"+authority[strings.LastIndexByte(authority, '@')+1:])
	}
	return hosts
}

func within(hosts, allowed []string) bool {
	return !slices.ContainsFunc(hosts, func(host string) bool { return !slices.Contains(allowed, host) })
}

// masked is what a browser may see: asterisks for each password, wherever it is kept, and no file's path.
func masked(s Settings) Settings {
	s = cloned(s)
	eachValue(rootOf(&s), func(t target) {
		if t.value.Kind() == reflect.Struct {
			t.value.Set(maskedItem(t).value)
		}
	})
	return s
}

// maskedItem returns a copy of a section with its own fields masked.
func maskedItem(section target) target {
	shown := target{value: reflect.New(section.value.Type()).Elem(), setting: section.setting}
	shown.value.Set(section.value)
	for _, field := range shown.fields() {
		switch {
		case field.isSecret() && section.text(field.key, field.key+"_file") != "":
			field.value.SetString(mask)
		case field.isAddress():
			field.value.SetString(maskedAddress(field))
		case field.isPath():
			field.value.SetZero()
		}
	}
	return shown
}

// maskedAddress hides a webhook's path too, which is as good as a password. A few digits tell such addresses apart.
func maskedAddress(address target) string {
	shown := URL(address.value.String()).String()
	scheme, rest, _ := strings.Cut(shown, "://")
	if end := strings.IndexAny(rest, "/?"); end >= 0 && strings.HasPrefix(address.setting, "webhooks[") {
		return scheme + "://" + rest[:end] + "/" + mask + digest(address.value)[:6]
	}
	return shown
}

// unmask gives a section that a browser sent back what masked took from it, as long as it is for the same host.
func unmask(sent, known target) *fault {
	knownFields := known.fields()
	for i, field := range sent.fields() {
		if text := field.value.String(); field.isAddress() && text == maskedAddress(knownFields[i]) {
			field.value.Set(knownFields[i].value)
		} else if field.isAddress() && strings.Contains(text, mask) {
			return faultf(field.setting, "has changed, so type what %s stands for again", mask)
		}
	}
	stays := within(hostsOf(sent), hostsOf(known))
	for i, field := range sent.fields() {
		secret, holdsSecret := fieldFor(sent.fields(), strings.TrimSuffix(field.key, "_file"))
		switch {
		case !field.isPath():
		case !field.value.IsZero():
			return faultf(field.setting, "names a file, which only the settings file may do")
		case stays && (!holdsSecret || !secret.isSecret() || secret.value.String() == mask):
			field.value.Set(knownFields[i].value)
		}
	}
	for i, field := range sent.fields() {
		var failed *fault
		switch kind := field.value.Kind(); {
		case field.isSecret() && field.value.String() == mask:
			if field.value.SetZero(); stays {
				field.value.Set(knownFields[i].value)
			}
		case kind == reflect.Struct:
			failed = unmask(field, knownFields[i])
		case kind == reflect.Slice && field.value.Type().Elem().Kind() == reflect.Struct:
			for j := range field.value.Len() {
				failed = cmp.Or(failed, unmask(field.element(j), counterpart(field, j, knownFields[i])))
			}
		}
		if failed != nil {
			return failed
		}
	}
	return nil
}

// counterpart finds what item i of a list was before: the one of that name, else of that address, else in that place.
func counterpart(sent target, i int, known target) target {
	item := sent.element(i)
	sameAddress := func(j int) bool {
		return item.text("source", "url") == maskedItem(known.element(j)).text("source", "url")
	}
	for _, same := range []func(j int) bool{
		func(j int) bool { return item.text("name") != "" && item.text("name") == known.element(j).text("name") },
		func(j int) bool {
			return reflect.DeepEqual(plain(item, true), plain(maskedItem(known.element(j)), true))
		},
		func(j int) bool { return j == i && sameAddress(j) },
		sameAddress,
		func(j int) bool { return j == i && sent.value.Len() == known.value.Len() },
	} {
		for j := range known.value.Len() {
			if same(j) {
				return known.element(j)
			}
		}
	}
	return known.item(i)
}
