package configs

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// checkValue holds text to its setting's type and tags, and returns it as YAML spells that type.
// The tag oneof lists the choices, range gives the least and the most, off lets that word mean zero,
// path marks a file or folder, and key a public key.
func checkValue(t target, text, base string) (yamlTag, value string, err error) {
	if t.value.Type() != reflect.TypeFor[Secret]() {
		text = strings.TrimSpace(text)
	}
	if choices := strings.Fields(t.tag.Get("oneof")); len(choices) > 0 {
		if text = strings.ToLower(text); !slices.Contains(choices, text) {
			return "", "", fmt.Errorf("must be %s, not %q", either(choices), text)
		}
	}
	if t.value.Kind() == reflect.Bool {
		text, err = checkSwitch(text)
		return "!!bool", text, err
	}
	if t.value.Kind() != reflect.String {
		return checkNumber(t, text)
	}
	if _, isPath := t.tag.Lookup("path"); isPath {
		text, err = anchor(text, base)
	} else if _, isKey := t.tag.Lookup("key"); isKey {
		text, err = publicKey(text, base)
	}
	return "!!str", text, err
}

// publicKey takes a minisign key as its one line, as the whole text of its .pub file, or as that file's path.
func publicKey(text, base string) (string, error) {
	if strings.HasSuffix(strings.ToLower(text), ".pub") {
		file, err := anchor(text, base)
		if err != nil {
			return "", err
		}
		content, err := readText(file)
		if err != nil {
			return "", fmt.Errorf("cannot be read: %w", err)
		}
		text = strings.TrimSpace(string(content))
	}
	const size = 42 // algorithm, key id, Ed25519 key
	text = text[strings.LastIndexAny(text, " \r\n")+1:]
	if raw, err := base64.StdEncoding.DecodeString(text); err != nil || len(raw) != size {
		return "", errors.New("is not a public key; give the path of the .pub file, or its line that begins with RW")
	}
	return text, nil
}

func checkSwitch(text string) (string, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return "true", nil
	case "false", "no", "off", "0":
		return "false", nil
	}
	return "", fmt.Errorf("must be true or false, not %q", text)
}

// checkNumber is stricter than YAML, to which 010 is eight and 10.000 is ten.
func checkNumber(t target, text string) (yamlTag, value string, err error) {
	parse, want, yamlTag := parseDecimal, "a number such as 0.5", "!!float"
	switch {
	case t.value.Type() == reflect.TypeFor[time.Duration]():
		parse, want, yamlTag = parseDuration, "a time with its unit, such as 500ms, 30s, 5m or 6h", "!!str"
	case t.value.CanInt():
		parse, want, yamlTag = parseWhole, "a whole number, in digits only", "!!int"
	}
	if _, mayBeOff := t.tag.Lookup("off"); mayBeOff && strings.EqualFold(text, "off") {
		text = "0s"
	}
	number, err := parse(text)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return "", "", fmt.Errorf("must be %s, not %q", want, text)
	}
	if least, most, bounded := strings.Cut(t.tag.Get("range"), " "); bounded {
		low, _ := parse(least)
		high, _ := parse(most)
		if number < low || number > high {
			return "", "", fmt.Errorf("must be from %s to %s, not %s", least, most, text)
		}
	}
	return yamlTag, fmt.Sprint(reflect.ValueOf(number).Convert(t.value.Type())), nil
}

func parseDecimal(text string) (float64, error) { return strconv.ParseFloat(text, 64) }

func parseWhole(text string) (float64, error) {
	n, err := strconv.Atoi(text)
	return float64(n), err
}

func parseDuration(text string) (float64, error) {
	d, err := ParseDuration(text)
	return float64(d), err
}

// either joins words as "a, b or c".
func either(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// unknownSetting explains a key that its section lacks: a typo, a line indented wrongly, or neither.
func unknownSetting(section target, key string) string {
	// "password:hunter2" without its space can end up as a key.
	key, _, _ = strings.Cut(key, ":")
	message := fmt.Sprintf("there is no setting %q", key)
	if section.setting != "" {
		message += " in " + section.setting
	}
	var keys []string
	for _, field := range section.fields() {
		keys = append(keys, field.key)
	}
	if meant, distance := nearest(key, keys); distance <= min(2, (len(meant)+1)/2) {
		return fmt.Sprintf("%s; did you mean %q?", message, meant)
	}
	return fmt.Sprintf("%s; check its indentation, or use %s", message, either(keys))
}

func nearest(word string, among []string) (found string, distance int) {
	found = slices.MinFunc(among, func(a, b string) int { return editDistance(word, a) - editDistance(word, b) })
	return found, editDistance(word, found)
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
