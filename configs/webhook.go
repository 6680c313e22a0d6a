package configs

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"edged/internal/event"
)

// MaxWebhooks is the most that the settings may list.
const MaxWebhooks = 16

// Webhook posts to a web server when a visit matches. An empty On is every decision, and an empty list matches everything.
type Webhook struct {
	URL    URL    `yaml:"url"`
	Format string `yaml:"format" oneof:"json ntfy"`
	// Token is sent as a Bearer token.
	Token Secret `yaml:"token"`
	// Snapshots adds the visitor's picture.
	Snapshots bool `yaml:"snapshots"`

	On      string   `yaml:"on" oneof:"known unknown unclear anyone"`
	People  []string `yaml:"people"`
	Groups  []string `yaml:"groups"`
	Cameras []string `yaml:"cameras"`
	Zones   []string `yaml:"zones"`
	// Cooldown is per person and camera, and per visit for those who have no name.
	Cooldown      time.Duration `yaml:"cooldown" range:"0s 24h"`
	WhileDisarmed bool          `yaml:"while_disarmed"`
}

// DefaultWebhook returns what a webhook holds before the file fills it in.
func DefaultWebhook() Webhook { return Webhook{Format: "json", Cooldown: DefaultRule().Cooldown} }

// UnmarshalYAML starts each webhook from the defaults.
func (w *Webhook) UnmarshalYAML(n *yaml.Node) error {
	type plain Webhook
	*w = DefaultWebhook()
	return n.Load((*plain)(w))
}

// Filter returns the part of the webhook that picks visits.
func (w Webhook) Filter() event.Filter {
	return event.Filter{On: w.On, People: w.People, Groups: w.Groups, Cameras: w.Cameras, Zones: w.Zones}
}

func (s *Settings) checkWebhooks() *fault {
	if len(s.Webhooks) > MaxWebhooks {
		return faultf("webhooks", "lists %d webhooks; the limit is %d", len(s.Webhooks), MaxWebhooks)
	}
	for i, w := range s.Webhooks {
		at := fmt.Sprintf("webhooks[%d].", i)
		filter := w.Filter()
		filter.On = cmp.Or(filter.On, string(event.Known))
		if f := cmp.Or(w.checkAddress(at), s.checkFilter(at, filter)); f != nil {
			return f
		}
	}
	return nil
}

// checkAddress never quotes the address: its path is as good as a password.
func (w Webhook) checkAddress(at string) *fault {
	address, err := url.Parse(w.URL.Reveal())
	switch {
	case w.URL == "":
		return faultf(at+"url", "is missing")
	case err != nil || address.Fragment != "" || address.Hostname() == "" || !slices.Contains([]string{"http", "https"}, address.Scheme):
		return faultf(at+"url", "must be like https://host/path; a password in it needs %%-escapes for # / ? and %%")
	case w.Format == "ntfy" && strings.Trim(address.Path, "/") == "":
		return faultf(at+"url", "must end in the ntfy topic, like https://ntfy.sh/your-topic")
	case w.Token != "" && address.User != nil:
		return faultf(at+"token", "and a login in the url are both set; keep one")
	case strings.ContainsFunc(w.Token.Reveal(), func(r rune) bool { return r <= ' ' || r > '~' }):
		return faultf(at+"token", "must be the token alone, without spaces or the word Bearer")
	}
	return nil
}
