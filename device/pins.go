package device

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"periph.io/x/conn/v3/gpio"
)

// Pins hands out a board's GPIO lines, each to one holder at a time.
type Pins interface {
	// Lines lists every line there is.
	Lines() ([]Line, error)
	// Output takes a line and drives it at level, with no other level in between.
	Output(line Line, level gpio.Level) (Output, error)
	// Input takes a line for reading.
	Input(line Line, pull gpio.Pull) (Input, error)
}

// Output is a line being driven.
type Output interface {
	Out(level gpio.Level) error
	// Close releases the line. What level it has then depends on the kernel.
	Close()
}

// Input is a line being read.
type Input interface {
	Read() gpio.Level
	// WaitForEdge returns when the level has changed, or with false after a positive timeout.
	WaitForEdge(timeout time.Duration) bool
	Close()
}

// Line identifies one GPIO line.
type Line struct {
	Chip   string
	Offset int
	// Name is the board's name for the line. Not every line has one.
	Name string
}

func (l Line) address() string { return fmt.Sprintf("%s:%d", l.Chip, l.Offset) }

// findLine accepts a name (GPIO17), a chip and offset (gpiochip0:17), or a bare
// number, which means the GPIO of that number and not a place on the header.
func findLine(lines []Line, pin string) (Line, error) {
	squeeze := func(s string) string { return strings.ToUpper(strings.ReplaceAll(s, " ", "")) }
	want := strings.TrimPrefix(squeeze(pin), "BCM")
	i := slices.IndexFunc(lines, func(l Line) bool {
		name := squeeze(l.Name)
		return name != "" && (name == want || name == "GPIO"+want) || squeeze(l.address()) == want
	})
	if i < 0 {
		return Line{}, fmt.Errorf("there is no pin %s; %s", pin, describeLines(lines))
	}
	return lines[i], nil
}

// describeLines lists the header's pins if the board names them as a Pi does,
// and otherwise every name, and then each chip's range.
func describeLines(lines []Line) string {
	if len(lines) == 0 {
		return "this machine has no GPIO pins"
	}
	var header, named, chips []string
	for i, l := range lines {
		if strings.HasPrefix(l.Name, "GPIO") {
			header = append(header, l.Name)
		} else if l.Name != "" && l.Name != "-" {
			named = append(named, l.Name)
		}
		if i == len(lines)-1 || lines[i+1].Chip != l.Chip {
			chips = append(chips, fmt.Sprintf("%s:0 to %s", l.Chip, l.address()))
		}
	}
	if len(header) > 0 {
		named = header
	}
	return "the pins here are " + strings.Join(append(named, chips...), ", ")
}
