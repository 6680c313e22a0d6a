package device

import (
	"context"
	"time"
)

const (
	// debounce is how long a new level must last: contacts chatter, and long wires pick up spikes.
	debounce = 30 * time.Millisecond
	// inputPatience bounds a wait for an edge, and so the time to notice a stop.
	inputPatience = 250 * time.Millisecond
)

func (p *Panel) inputActive() bool {
	return bool(p.wiring.input.Read()) != p.options.GPIO.Input.ActiveLow
}

// followInput acts on the input until ctx ends.
func (p *Panel) followInput(ctx context.Context) {
	settings := p.options.GPIO.Input
	active, awake, lastActive := p.inputActive(), true, time.Now()
	for ctx.Err() == nil {
		was := active
		if p.inputActive() != was {
			time.Sleep(debounce)
			active = p.inputActive()
		}
		if active || was {
			lastActive = time.Now()
		}
		switch {
		case settings.Action == "arm":
			p.switchAt(active)
		case settings.Action == "toggle" && active && !was:
			p.changeByInput(func(s *armedState) { s.Armed = !s.Armed })
		case settings.Action == "wake" && awake != (time.Since(lastActive) < settings.Hold):
			if awake = !awake; p.options.OnWake != nil {
				p.options.OnWake(awake)
			}
		}
		p.wiring.input.WaitForEdge(inputPatience)
	}
}

// switchAt follows the arming switch, if it has moved.
func (p *Panel) switchAt(active bool) {
	p.mu.Lock()
	last := p.state.Switch
	p.mu.Unlock()
	if last == nil || *last != active {
		p.changeByInput(func(s *armedState) { s.Armed, s.Switch = active, &active })
	}
}

func (p *Panel) changeByInput(change func(*armedState)) {
	if err := p.changeArmed(change); err != nil {
		p.options.Log.Error("cannot save the input's change", "error", err)
	}
}
