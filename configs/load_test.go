package configs

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

const signingKey = "RWQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"

func write(t testing.TB, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "edged.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// mustLoad leaves out what depends on the machine, so that results can be compared.
func mustLoad(t *testing.T, from Sources) Settings {
	t.Helper()
	s, err := Load(from)
	if err != nil {
		t.Fatal(err)
	}
	s.File, s.Data = "", ""
	return s
}

func sample(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("edged.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// sampleWithExamples has the commented list items switched on.
func sampleWithExamples(t testing.TB) string {
	return regexp.MustCompile(`(?m)^( {4,})# (- |  )`).ReplaceAllString(strings.Replace(sample(t), "RW...", signingKey, 1), "$1$2")
}

func TestSampleEqualsDefaults(t *testing.T) {
	if got, want := mustLoad(t, Sources{File: "edged.yaml"}), Default(); !reflect.DeepEqual(got, want) {
		t.Errorf("edged.yaml gives\n%+v\nbut the defaults are\n%+v", got, want)
	}
}

func TestSampleShowsEverySetting(t *testing.T) {
	settings, d := Default(), newDecoder()
	root := target{value: reflect.ValueOf(&settings).Elem()}
	if err := d.readFile(root.value, write(t, sampleWithExamples(t))); err != nil {
		t.Fatal(err)
	}
	var walk func(target)
	walk = func(at target) {
		if _, shown := d.origins[at.setting]; !shown {
			t.Errorf("edged.yaml lacks %s", at.setting)
		} else if at.value.Kind() == reflect.Struct {
			for _, field := range at.fields() {
				walk(field)
			}
		} else if at.value.Kind() == reflect.Slice {
			walk(target{value: at.value.Index(0), setting: at.setting + "[0]"})
		}
	}
	walk(root)

	want := DefaultRule()
	want.On, want.Pin, want.People, want.Cameras, want.Zones = "known", "GPIO17", []string{"Ada"}, []string{"camera"}, []string{"steps"}
	want.Groups = []string{"family"}
	if got := settings.GPIO.Rules[0]; !reflect.DeepEqual(got, want) {
		t.Errorf("the example rule is %+v, want the defaults, %+v", got, want)
	}
}

func TestFileAsEditorsSaveIt(t *testing.T) {
	clean := strings.Replace(sampleWithExamples(t), "[Ada]", "[Zoë]", 1)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := mustLoad(t, Sources{File: write(t, clean)})
	for name, text := range map[string]string{
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte order mark":  "\uFEFF" + clean,
		"UTF-16":           utf16,
		"document marks":   "---\n" + clean + "---\n",
		"capitals":         strings.NewReplacer("mqtt:", "MQTT:", "normal", "Normal", "false", "NO").Replace(clean),
		"no-break spaces":  strings.NewReplacer("  ", "\u00a0\u00a0", ": ", ":\u00a0").Replace(clean),
		"hyphens":          strings.ReplaceAll(clean, "active_low", "active-low"),
		"one for a list":   strings.Replace(clean, "[Zoë]", "Zoë", 1),
		"space in a time":  strings.ReplaceAll(clean, "30s", "30 s"),
		"nothing for text": strings.ReplaceAll(clean, `""`, ""),
	} {
		if got := mustLoad(t, Sources{File: write(t, text)}); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got\n%+v\nwant\n%+v", name, got, want)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	const rule = "gpio:\n  rules:\n    - on: known\n      pin: GPIO17\n"
	for text, want := range map[string]string{
		"mqtt:\n  ulr: x":                                       `line 2: there is no setting "ulr" in mqtt; did you mean "url"?`,
		"mqtt:\nusername: x":                                    `line 2: there is no setting "username"; check its indentation`,
		"mqtt:\n\turl: x":                                       "line 2: not valid YAML",
		"mqtt:\n  url:mqtt://host":                              "line 2: mqtt must hold lines such as",
		"mqtt:\n  cooldown: 30":                                 "line 2: mqtt.cooldown must be a time with its unit",
		"mqtt:\n  outbox_limit: 0":                              "line 2: mqtt.outbox_limit must be from 1 to",
		"mqtt:\n  outbox_limit: 10.000":                         "line 2: mqtt.outbox_limit must be a whole number",
		"gpio:\n  rules:\n  - pin: 4\n    Pin: 5":               `line 4: mapping key "pin" already defined at line 3`,
		"mqtt:\n  commands: maybe":                              "line 2: mqtt.commands must be true or false",
		"mqtt:\n  url: http://host":                             "line 2: mqtt.url must be like mqtt://host",
		"mqtt:\n  ca_file: a\n  url: host":                      "line 3: mqtt.url is not encrypted",
		"mqtt:\n  prefix: a/#":                                  "line 2: mqtt.prefix must be a topic",
		"mqtt:\n  password: !secret x":                          "line 2: mqtt.password begins with !",
		"log:\n  level: info\nLOG:":                             `line 3: mapping key "log" already defined at line 1`,
		"device: a\n---\ndevice: b":                             "line 3: a second document",
		"mqtt:\n  password: #1Fan\n  url: x":                    "line 2: mqtt.password begins with # or &",
		"mqtt:\n  password: &more":                              "line 2: mqtt.password begins with # or &",
		"device: front door":                                    "line 1: device may hold",
		"device: “porch”":                                       "line 1: device may hold",
		"\ndevice: caf\xe9":                                     "line 2: this is not UTF-8",
		"recognition: {strictness: hard}":                       `line 1: recognition.strictness must be relaxed, normal or strict, not "hard"`,
		"cameras:\n- name: a":                                   "line 2: cameras[0].source is missing",
		"cameras:\n- source: a\n- source: b":                    "line 2: cameras[0].name is missing",
		"cameras:\n- source: a\n  fps: 7,5":                     "line 3: cameras[0].fps must be a number",
		"cameras:\n- source: a\n  rotate: 45":                   "line 3: cameras[0].rotate must be 0, 90, 180 or 270",
		"cameras:\n- masks: [[[0,0],[1,0],[9,9]]]\n  source: a": "line 2: cameras[0].masks[0][2] must be fractions",
		"console:\n  listen: localhost":                         "line 2: console.listen must be an address and port",
		"updates:\n  keys:\n  - RWshort":                        "line 3: updates.keys[0] is not a public key",
		rule + "      cameras: [back]":                          `line 5: gpio.rules[0].cameras[0] is "back", but no camera`,
		rule + "  status_led: {pin: gpio17}":                    "line 4: gpio.rules[0].pin is GPIO17, which the status LED",
		rule + "    - {on: unknown, pin: 4, people: Ada}":       "line 5: gpio.rules[1].people can never match",
		"mqtt: &a\n  <<: *a":                                    "line 2:",
	} {
		if _, err := Load(Sources{File: write(t, text)}); err == nil || !strings.Contains(err.Error(), "edged.yaml "+want) {
			t.Errorf("%q\n got: %v\nwant: %s", text, err, want)
		}
	}
}

func TestAnchorsAndMerges(t *testing.T) {
	got := mustLoad(t, Sources{File: write(t, `
cameras:
  - &front {name: &name front, source: a, Width: 0640, height: 480, password: &word 007}
  - {name: back, <<: *front, HEIGHT: 360}
gpio:
  rules:
    - &bell {on: known, pin: 4, cameras: *name, duration: 2 s}
    - {<<: *bell, pin: 5}
mqtt: {password: *word}`)})
	back, rule := got.Cameras[1], DefaultRule()
	rule.On, rule.Pin, rule.Cameras, rule.Duration = "known", "5", []string{"front"}, 2*time.Second
	if back.Name != "back" || back.Width != 640 || back.Height != 360 || got.MQTT.Password != "007" || !reflect.DeepEqual(got.GPIO.Rules[1], rule) {
		t.Errorf("got %+v", got)
	}
}

func TestASmallFileThatExpandsWithoutEndIsRefused(t *testing.T) {
	many := func(alias string) string { return strings.Repeat(", "+alias, 2000) }
	text := "cameras: [&c {source: a, masks: [&m [&p [0, 0]" + many("*p") + "]" + many("*m") + "]}" + many("*c") + "]"
	if _, err := Load(Sources{File: write(t, text)}); err == nil || !strings.Contains(err.Error(), "past its limit") {
		t.Errorf("got %v", err)
	}
}

func TestLaterLayersWin(t *testing.T) {
	file := write(t, "device: file\nmqtt: {url: file, username: file, password_file: secret.txt}")
	got := mustLoad(t, Sources{
		File: file,
		Environ: []string{
			"EDGED_MQTT_URL=variable", "EDGED_DEVICE=variable", "EDGED_MQTT_COOLDOWN=1m", "EDGED_PORT=tcp://10.0.0.1:80",
			"EDGED_MQTT_HOME_ASSISTANT_DISCOVERY=false", "EDGED_CAMERAS=[{source: /dev/video2}]",
		},
		Flags: []Flag{{"--mqtt", "mqtt.url", "flag:1884"}, {"--listen", "console.listen", ""}},
	})
	want := Default()
	want.Device, want.Cameras[0].Source = "variable", "/dev/video2"
	want.MQTT.URL, want.MQTT.Username, want.MQTT.Cooldown, want.MQTT.HomeAssistant.Discovery = "mqtt://flag:1884", "file", time.Minute, false
	want.MQTT.PasswordFile = filepath.Join(filepath.Dir(file), "secret.txt")
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%+v\nwant\n%+v", got, want)
	}
	got = mustLoad(t, Sources{File: file, Environ: []string{"EDGED_MQTT_PASSWORD=#1", "EDGED_DEVICE=", "EDGED_MQTT=off"}})
	if got.MQTT.Password != "#1" || got.MQTT.PasswordFile != "" || got.Device != "file" || got.MQTT.URL != "" {
		t.Errorf("got %+v", got)
	}
	for variable, want := range map[string]string{
		"EDGED_LOG_LEVEL=loud": "EDGED_LOG_LEVEL: log.level must be",
		"EDGED_MQTT_ULR=host":  "did you mean EDGED_MQTT_URL?",
	} {
		if _, err := Load(Sources{Environ: []string{variable}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", variable, err)
		}
	}
}

func TestPasswordsAreTakenAsTyped(t *testing.T) {
	for _, password := range []string{"007", "1e3", "no", "null", "12:30", "0x1F"} {
		if got := mustLoad(t, Sources{File: write(t, "mqtt:\n  password: "+password)}).MQTT.Password.Reveal(); got != password {
			t.Errorf("%s became %q", password, got)
		}
	}
	got, err := MQTT{PasswordFile: write(t, "\uFEFF two words \r\n  \r\n")}.ReadPassword()
	if err != nil || got.Reveal() != " two words " {
		t.Errorf("the file gave %q, %v", got.Reveal(), err)
	}
}

func TestARuleFindsItsCameraHoweverAccentsAreStored(t *testing.T) {
	file := write(t, "cameras: {name: T\u00fcr, source: a}\ngpio:\n  rules: {on: known, pin: 4, cameras: tu\u0308r}")
	if got := mustLoad(t, Sources{File: file}).GPIO.Rules[0].Cameras[0]; got != "T\u00fcr" {
		t.Errorf("got %q", got)
	}
}

func TestKeyFromItsFile(t *testing.T) {
	file := write(t, "updates:\n  keys: release.pub")
	if err := os.WriteFile(filepath.Join(filepath.Dir(file), "release.pub"), []byte("untrusted comment: a key\r\n"+signingKey+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := mustLoad(t, Sources{File: file}).Updates.Keys; !reflect.DeepEqual(got, []string{signingKey}) {
		t.Errorf("got %q", got)
	}
}

func TestSecretsNeverPrint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const marker = "hunter2"
		password := marker + rapid.StringMatching(`[ -~]{0,8}`).Draw(t, "middle") + marker
		s := Default()
		s.MQTT.Password, s.MQTT.URL = Secret(password), URL("mqtt://user:"+password+"@host")
		s.Cameras = []Camera{{Source: URL("rtsp://admin:" + password + "@host/live")}, {Source: "http://host/cgi?user=a&pwd=" + marker}}

		var all strings.Builder
		fmt.Fprintf(&all, "%v %+v %#v %s %q", s, s, s, s.MQTT.URL, s.MQTT.Password)
		slog.New(slog.NewTextHandler(&all, nil)).Info("", "all", s, "url", s.MQTT.URL)
		if err := json.NewEncoder(&all).Encode(s); err != nil {
			t.Fatal(err)
		}
		_, err := Load(Sources{Environ: []string{"EDGED_MQTT_URL=bad" + s.MQTT.URL.Reveal()}})
		if fmt.Fprint(&all, err); strings.Contains(all.String(), marker) {
			t.Fatalf("the password shows in %s", all.String())
		}
	})
}

func FuzzLoad(f *testing.F) {
	f.Add(sampleWithExamples(f))
	f.Add("cameras:\n- &a {name: a, source: x}\n- {<<: *a, name: b}")
	file := write(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(Sources{File: file}); err != nil && !strings.Contains(err.Error(), file) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
