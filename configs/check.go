package configs

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"edged/internal/area"
	"edged/internal/event"
	"edged/internal/names"
)

// Limits on what the settings may list.
const (
	MaxCameras    = 16
	MaxShapes     = 32 // zones, and masks, of one camera
	MaxCorners    = 64
	MaxRules      = 64
	MaxNameLength = 64 // characters in the name of a device, camera or zone
)

// fault is a setting that cannot be right. Its message continues the setting's name.
type fault struct{ setting, message string }

func (f *fault) Error() string { return f.setting + " " + f.message }

func faultf(setting, format string, args ...any) *fault {
	return &fault{setting, fmt.Sprintf(format, args...)}
}

// tidy spells out the short forms that an owner may use.
func (s *Settings) tidy() {
	if len(s.Cameras) == 1 && s.Cameras[0].Name == "" {
		s.Cameras[0].Name = DefaultCameraName
	}
	if strings.EqualFold(s.MQTT.URL.Reveal(), "off") {
		s.MQTT.URL = ""
	}
	if s.MQTT.URL != "" && !strings.Contains(s.MQTT.URL.Reveal(), "://") {
		s.MQTT.URL = "mqtt://" + s.MQTT.URL
	}
	if _, err := strconv.Atoi(s.Console.Listen); err == nil {
		s.Console.Listen = "127.0.0.1:" + s.Console.Listen
	}
	if strings.EqualFold(s.Console.Listen, "off") {
		s.Console.Listen = ""
	}
}

// check finds what no single value shows: missing settings, and ones that contradict each other.
func (s *Settings) check() *fault {
	return cmp.Or(checkWord("device", s.Device), s.checkCameras(), s.checkGPIO(), s.MQTT.check(), s.checkWebhooks(), s.Pause.check(), s.Console.check(), s.Updates.check())
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_-]{0,64}$`)

// checkWord guards names that become part of topics and entity ids.
func checkWord(setting, text string) *fault {
	if !plainWord.MatchString(text) {
		return faultf(setting, "may hold up to %d of a-z, A-Z, 0-9, - and _, not %q", MaxNameLength, text)
	}
	return nil
}

func checkName(setting, name string) *fault {
	switch {
	case strings.TrimSpace(name) == "":
		return faultf(setting, "is missing")
	case utf8.RuneCountInString(name) > MaxNameLength || strings.ContainsFunc(name, unicode.IsControl):
		return faultf(setting, "must be one line of at most %d characters", MaxNameLength)
	}
	return nil
}

func (s *Settings) checkCameras() *fault {
	if len(s.Cameras) > MaxCameras {
		return faultf("cameras", "lists %d cameras; the limit is %d", len(s.Cameras), MaxCameras)
	}
	for i, c := range s.Cameras {
		at := fmt.Sprintf("cameras[%d].", i)
		switch {
		case c.Source == "":
			return faultf(at+"source", "is missing")
		case c.Name != "" && slices.ContainsFunc(s.Cameras[:i], func(o Camera) bool { return names.Same(o.Name, c.Name) }):
			return faultf(at+"name", "is %q, like an earlier camera's; give each its own", c.Name)
		case c.OnDemand && !s.MQTT.Commands && !s.GPIO.Input.Wakes():
			return faultf(at+"on_demand", "is on, but nothing could wake the camera; turn on mqtt.commands")
		case (c.Width == 0) != (c.Height == 0):
			return faultf(at+"width", "and height must be given together")
		}
		if f := cmp.Or(checkName(at+"name", c.Name), checkPassword(at, c.Password, c.PasswordFile), c.checkForms(at), checkShapes(at, c.Zones, c.Masks)); f != nil {
			return f
		}
	}
	return nil
}

func checkShapes(at string, zones []area.Zone, masks []area.Polygon) *fault {
	if len(zones) > MaxShapes || len(masks) > MaxShapes {
		return faultf(at+"zones", "and masks are limited to %d each for a camera", MaxShapes)
	}
	for i, zone := range zones {
		at := fmt.Sprintf("%szones[%d].", at, i)
		if f := cmp.Or(checkName(at+"name", zone.Name), checkPolygon(at+"polygon", zone.Polygon)); f != nil {
			return f
		}
	}
	for i, polygon := range masks {
		if f := checkPolygon(fmt.Sprintf("%smasks[%d]", at, i), polygon); f != nil {
			return f
		}
	}
	return nil
}

func checkPolygon(setting string, p area.Polygon) *fault {
	if len(p) < 3 || len(p) > MaxCorners {
		return faultf(setting, "must have from 3 to %d corners, not %d", MaxCorners, len(p))
	}
	for i, corner := range p {
		if inside := min(corner[0], corner[1]) >= 0 && max(corner[0], corner[1]) <= 1; !inside {
			return faultf(fmt.Sprintf("%s[%d]", setting, i), "must be fractions of the picture from 0 to 1, not %v", corner)
		}
	}
	return nil
}

func (s *Settings) checkGPIO() *fault {
	if len(s.GPIO.Rules) > MaxRules {
		return faultf("gpio.rules", "lists %d rules; the limit is %d", len(s.GPIO.Rules), MaxRules)
	}
	led, input := s.GPIO.StatusLED.Pin, s.GPIO.Input.Pin
	if led != "" && strings.EqualFold(led, input) {
		return faultf("gpio.input.pin", "is %s, which is also the status LED's", input)
	}
	for i, rule := range s.GPIO.Rules {
		at := fmt.Sprintf("gpio.rules[%d].", i)
		contradicts := func(o Rule) bool { return strings.EqualFold(o.Pin, rule.Pin) && o.ActiveLow != rule.ActiveLow }
		switch {
		case rule.On == "":
			return faultf(at+"on", "is missing; it is known, unknown, unclear or anyone")
		case rule.Pin == "":
			return faultf(at+"pin", "is missing")
		case strings.EqualFold(rule.Pin, led) || strings.EqualFold(rule.Pin, input):
			return faultf(at+"pin", "is %s, which the status LED or the input already uses", rule.Pin)
		case slices.ContainsFunc(s.GPIO.Rules[:i], contradicts):
			return faultf(at+"active_low", "differs from an earlier rule's for %s", rule.Pin)
		}
		if f := s.checkFilter(at, rule.Filter()); f != nil {
			return f
		}
	}
	return nil
}

// checkFilter also spells the cameras' names as the cameras do.
func (s *Settings) checkFilter(at string, rule event.Filter) *fault {
	switch {
	case rule.On != "known" && len(rule.People) > 0:
		return faultf(at+"people", "can never match, because only a known visit has a name; use \"on: known\"")
	case rule.On != "known" && len(rule.Groups) > 0:
		return faultf(at+"groups", "can never match, because only a known visit has groups; use \"on: known\"")
	case slices.Contains(rule.Groups, ""):
		return faultf(at+"groups", "may not list an empty name")
	case slices.Contains(rule.People, "") || slices.Contains(rule.Zones, ""):
		return faultf(at+"people", "and zones may not list an empty name")
	}
	for j, name := range rule.Cameras {
		k := slices.IndexFunc(s.Cameras, func(c Camera) bool { return names.Same(c.Name, name) })
		if k < 0 {
			return faultf(fmt.Sprintf("%scameras[%d]", at, j), "is %q, but no camera has that name", name)
		}
		rule.Cameras[j] = s.Cameras[k].Name
	}
	return nil
}

func (m *MQTT) check() *fault {
	if f := cmp.Or(
		checkURL("mqtt.url", m.URL, "mqtt", "mqtts", "ws", "wss", "tcp", "ssl", "tls"),
		checkPassword("mqtt.", m.Password, m.PasswordFile),
		checkKeyPair("mqtt.", m.CertFile, m.KeyFile),
		checkTopic("mqtt.prefix", m.Prefix),
		checkTopic("mqtt.home_assistant.prefix", m.HomeAssistant.Prefix),
	); f != nil {
		return f
	}
	scheme, _, _ := strings.Cut(strings.ToLower(m.URL.Reveal()), "://")
	if (m.CAFile != "" || m.CertFile != "") && slices.Contains([]string{"mqtt", "tcp", "ws"}, scheme) {
		return faultf("mqtt.url", "is not encrypted although certificates are set; begin it with mqtts:// or wss://")
	}
	return nil
}

func (c *Console) check() *fault {
	if c.Listen != "" {
		_, port, err := net.SplitHostPort(c.Listen)
		if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
			return faultf("console.listen", "must be an address and port such as 127.0.0.1:8420, or off, not %q", c.Listen)
		}
	}
	return checkKeyPair("console.", c.CertFile, c.KeyFile)
}

func (u *Updates) check() *fault {
	return cmp.Or(checkURL("updates.url", u.URL, "https", "http"), checkName("updates.channel", u.Channel), checkWord("updates.channel", u.Channel))
}

func checkURL(setting string, address URL, schemes ...string) *fault {
	if address == "" {
		return nil
	}
	parsed, err := url.Parse(address.Reveal())
	switch {
	case err != nil || parsed.Fragment != "":
		return faultf(setting, "is not a valid address (%s); a password in it needs %%-escapes for # / ? and %%", address)
	case !slices.Contains(schemes, parsed.Scheme) || parsed.Hostname() == "":
		return faultf(setting, "must be like %s://host, with %s, not %s", schemes[0], either(schemes), address)
	}
	return nil
}

func checkPassword(at string, password Secret, file string) *fault {
	if password != "" && file != "" {
		return faultf(at+"password_file", "and password are both set; keep one")
	}
	return nil
}

func checkKeyPair(at, cert, key string) *fault {
	if (cert == "") != (key == "") {
		return faultf(at+"cert_file", "and key_file must be given together")
	}
	return nil
}

func checkTopic(setting, prefix string) *fault {
	if strings.ContainsAny(prefix, "+#$") || strings.ContainsFunc(prefix, unicode.IsControl) || slices.Contains(strings.Split(prefix, "/"), "") {
		return faultf(setting, "must be a topic without + # $ or a / at either end, not %q", prefix)
	}
	return nil
}
