package configs

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// manualSettings reads the table of docs/configuration.md: the quoted words of the second column,
// by each setting of the first. There, `.key` is in the same section as the setting before it.
func manualSettings(t *testing.T) map[string][]string {
	page, err := os.ReadFile("../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "\n## Settings\n")
	table, _, _ = strings.Cut(table, "\n## ")
	quoted := func(cell string) (words []string) {
		for _, match := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cell, -1) {
			words = append(words, match[1])
		}
		return words
	}
	listed, last := map[string][]string{}, ""
	for _, row := range regexp.MustCompile(`(?m)^\|(.*?)\|(.*?)\|`).FindAllStringSubmatch(table, -1) {
		for _, setting := range quoted(row[1]) {
			if strings.HasPrefix(setting, ".") {
				setting = last[:max(0, strings.LastIndex(last, "."))] + setting
			}
			listed[setting], last = quoted(row[2]), setting
		}
	}
	return listed
}

func TestTheManualListsEverySettingWithItsDefault(t *testing.T) {
	listed := manualSettings(t)
	var walk func(target)
	walk = func(at target) {
		switch v := at.value; {
		case v.Kind() == reflect.Struct:
			for _, field := range at.fields() {
				walk(field)
			}
		case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Struct:
			item := at.item(0)
			if item.setting = at.setting + "[]"; v.Len() > 0 {
				item.value = v.Index(0)
			}
			walk(item)
		default:
			defaults, ok := listed[at.setting]
			delete(listed, at.setting)
			right := func(text string) bool {
				_, spelt, err := checkValue(at, text, "")
				return err == nil && spelt == fmt.Sprint(v)
			}
			if !ok {
				t.Errorf("docs/configuration.md lacks %s", at.setting)
			} else if !v.IsZero() && !slices.ContainsFunc(defaults, right) {
				t.Errorf("docs/configuration.md gives %v as the default of %s, which is %v", defaults, at.setting, v)
			}
		}
	}
	settings := Default()
	settings.GPIO.Rules = []Rule{DefaultRule()}
	settings.Webhooks = []Webhook{DefaultWebhook()}
	walk(target{value: reflect.ValueOf(&settings).Elem()})
	for setting := range listed {
		t.Errorf("docs/configuration.md lists %s, which is no setting", setting)
	}
}
