package device

import (
	"edged/configs"
	"edged/internal/event"
)

// rule is a configured rule with its pin and its memory.
type rule struct {
	configs.Rule
	output   *output
	cooldown *event.Cooldown // by person; all who have no name count as one
}

// Receive sets off every rule that a visit's change matches, if the alerts are armed. It does not wait for the pins.
func (p *Panel) Receive(n event.News) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.state.Armed {
		return
	}
	for i, r := range p.wiring.rules {
		if r.Filter().Matches(n) && r.cooldown.Allow(n.Person, n.At) {
			r.output.play(i, r.pattern())
		}
	}
}

func (r rule) pattern() pattern {
	if r.Pattern == "blink" {
		return pattern{on: r.Interval, off: r.Interval, length: r.Duration}
	}
	return pattern{length: r.Duration}
}
