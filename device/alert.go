package device

import (
	"maps"
	"slices"
	"time"

	"edged/configs"
	"edged/internal/names"
)

// Visit is what the rules need to know of a known or unknown event.
type Visit struct {
	Known bool
	// Person is the gallery's id, and Name the name. A stranger has neither.
	Person, Name string
	Camera       string
	Zones        []string
}

// rule is a configured rule with its pin and its memory.
type rule struct {
	configs.Rule
	output *output
	// rang holds when each person who is still in their cooldown set the rule off.
	rang map[string]time.Time
}

// Alert sets off every rule that matches, if the alerts are armed. It does not wait for the pins.
func (p *Panel) Alert(v Visit) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.state.Armed {
		return
	}
	for i, r := range p.wiring.rules {
		if r.matches(v) && r.cooledDown(v.Person) {
			r.output.play(i, r.pattern())
		}
	}
}

func (r rule) matches(v Visit) bool {
	return v.Known == (r.On == "known") && allows(r.People, v.Name) && allows(r.Cameras, v.Camera) && allows(r.Zones, v.Zones...)
}

// allows reports whether a rule's list is empty or has one of the names.
func allows(list []string, given ...string) bool {
	return len(list) == 0 || slices.ContainsFunc(given, func(name string) bool { return names.Contain(list, name) })
}

// cooledDown reports whether the person may set the rule off, and if so starts their cooldown.
func (r rule) cooledDown(person string) bool {
	maps.DeleteFunc(r.rang, func(_ string, at time.Time) bool { return time.Since(at) >= r.Cooldown })
	if _, cooling := r.rang[person]; cooling {
		return false
	}
	r.rang[person] = time.Now()
	return true
}

func (r rule) pattern() pattern {
	if r.Pattern == "blink" {
		return pattern{on: r.Interval, off: r.Interval, length: r.Duration}
	}
	return pattern{length: r.Duration}
}
