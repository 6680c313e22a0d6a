// Package devicetest has a board of recording pins, for tests. It passes the
// same conformance test as the real driver.
package devicetest

import (
	"slices"
	"sync"
	"syscall"
	"time"

	"periph.io/x/conn/v3/gpio"

	"edged/device"
)

// Pins is a [device.Pins] whose lines, on gpiochip0, record what they are driven to.
type Pins struct {
	lines []device.Line
	pins  map[string]*pin
}

// Change is an output taking a level.
type Change struct {
	At   time.Time
	High bool
}

type pin struct {
	edge chan struct{}

	mu      sync.Mutex
	held    bool
	level   gpio.Level
	changes []Change
}

// NewPins returns a board with lines of these names, all low.
func NewPins(names ...string) *Pins {
	p := &Pins{pins: map[string]*pin{}}
	for i, name := range names {
		p.lines = append(p.lines, device.Line{Chip: "gpiochip0", Offset: i, Name: name})
		p.pins[name] = &pin{edge: make(chan struct{}, 1)}
	}
	return p
}

// Lines implements [device.Pins].
func (p *Pins) Lines() ([]device.Line, error) { return p.lines, nil }

// Output implements [device.Pins].
func (p *Pins) Output(line device.Line, level gpio.Level) (device.Output, error) {
	pin := p.pins[line.Name]
	if err := pin.take(); err != nil {
		return nil, err
	}
	return pin, pin.Out(level)
}

// Input implements [device.Pins]. Only Drive changes the level; the pull does not.
func (p *Pins) Input(line device.Line, _ gpio.Pull) (device.Input, error) {
	pin := p.pins[line.Name]
	return pin, pin.take()
}

// Changes returns the first level that the line was driven to, and each change since.
func (p *Pins) Changes(name string) []Change {
	pin := p.pins[name]
	pin.mu.Lock()
	defer pin.mu.Unlock()
	return slices.Clone(pin.changes)
}

// Levels is Changes without the times: one pulse on an active-high pin is false, true, false.
func (p *Pins) Levels(name string) []bool {
	var levels []bool
	for _, c := range p.Changes(name) {
		levels = append(levels, c.High)
	}
	return levels
}

// Drive sets the level of an input from outside.
func (p *Pins) Drive(name string, high bool) {
	pin := p.pins[name]
	pin.mu.Lock()
	defer pin.mu.Unlock()
	if pin.level != gpio.Level(high) && pin.held && len(pin.edge) == 0 {
		pin.edge <- struct{}{}
	}
	pin.level = gpio.Level(high)
}

func (p *pin) take() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held {
		return syscall.EBUSY
	}
	p.held = true
	return nil
}

func (p *pin) Out(level gpio.Level) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.changes) == 0 || level != p.level {
		p.changes = append(p.changes, Change{At: time.Now(), High: bool(level)})
	}
	p.level = level
	return nil
}

func (p *pin) Read() gpio.Level {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.level
}

func (p *pin) WaitForEdge(timeout time.Duration) bool {
	select {
	case <-p.edge:
		return true
	case <-time.After(timeout):
		return false
	}
}

func (p *pin) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held = false
}
