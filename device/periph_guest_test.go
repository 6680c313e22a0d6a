//go:build guest

package device_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"edged/configs"
	"edged/device"
)

// These tests run inside the machine that kernel_test.go boots, against its PL061 controller.

// tracedLevels reads the kernel's own record of what each line was set to, which misses no glitch.
func tracedLevels(t *testing.T, line device.Line) (levels []bool) {
	trace, err := os.ReadFile("/sys/kernel/tracing/trace")
	must(t, err)
	for _, m := range regexp.MustCompile(`gpio_value: (\d+) set (\d)`).FindAllStringSubmatch(string(trace), -1) {
		var number int
		_, err := fmt.Sscan(m[1], &number)
		must(t, err)
		if number%8 == line.Offset { // the trace numbers the controller's 8 lines from a multiple of 8
			levels = append(levels, m[2] == "1")
		}
	}
	return slices.Compact(levels)
}

func TestGuestPinsConform(t *testing.T) {
	must(t, os.WriteFile("/sys/kernel/tracing/trace", nil, 0))
	must(t, os.WriteFile("/sys/kernel/tracing/events/gpio/enable", []byte("1"), 0))
	// Raspberry Pi OS has such a link, which trips periph.
	must(t, os.Symlink("gpiochip0", "/dev/gpiochip4"))
	defer os.Remove("/dev/gpiochip4")
	line := func(offset int) device.Line { return device.Line{Chip: "gpiochip0", Offset: offset} }
	checkConformance(t, board{
		Pins: device.SystemPins(), low: line(0), high: line(1), input: line(3),
		levels: func(l device.Line) []bool { return tracedLevels(t, l) },
		press:  func() { fmt.Println("PRESS") },
	})
}

func TestGuestMissingPin(t *testing.T) {
	err := device.CheckPins(configs.GPIO{StatusLED: configs.LED{Pin: "GPIO17"}}, device.SystemPins())
	if err == nil || !strings.HasSuffix(err.Error(), "the pins here are gpiochip0:0 to gpiochip0:7") {
		t.Errorf("got %v", err)
	}
}
