package device

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"periph.io/x/conn/v3/driver/driverreg"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/host/v3/gpioioctl"
)

// SystemPins returns the kernel's GPIO lines. Nothing is opened until they are asked for.
//
// Only periph's character-device driver is linked in. Its host.Init would also
// write a Pi's registers behind the kernel's back.
func SystemPins() Pins { return periphPins{} }

type periphPins struct{}

func (periphPins) Lines() ([]Line, error) {
	if err := loadPeriph(); err != nil {
		return nil, err
	}
	var lines []Line
	for _, chip := range gpioioctl.Chips {
		for _, l := range chip.Lines() {
			lines = append(lines, Line{Chip: chip.Name(), Offset: l.Number(), Name: l.Name()})
		}
	}
	return lines, nil
}

func loadPeriph() error {
	// periph only logs a chip that it may not open.
	if chips, _ := filepath.Glob("/dev/gpiochip*"); len(chips) > 0 {
		f, err := os.Open(chips[0])
		if errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("%w; add this user to the gpio group", err)
		} else if err == nil {
			_ = f.Close()
		}
	}
	if _, err := driverreg.Init(); err != nil {
		return err
	}
	// Raspberry Pi OS links gpiochip4 to gpiochip0, and periph closes descriptor 0
	// along with the duplicate. It would then take a line with that descriptor for closed.
	return keepStdinOpen()
}

func periphLine(line Line) (*gpioioctl.GPIOChip, *gpioioctl.GPIOLine) {
	chip := gpioioctl.Chips[slices.IndexFunc(gpioioctl.Chips, func(c *gpioioctl.GPIOChip) bool { return c.Name() == line.Chip })]
	return chip, chip.ByNumber(line.Offset)
}

func (periphPins) Output(line Line, level gpio.Level) (Output, error) {
	chip, l := periphLine(line)
	if level == gpio.High {
		// periph drives a new output low before it sets the level, which clicks an active-low relay.
		return outputStartingHigh(chip.Path(), line.Offset)
	}
	return l, takeLine(l, func() error { return l.Out(gpio.Low) })
}

func (periphPins) Input(line Line, pull gpio.Pull) (Input, error) {
	chip, l := periphLine(line)
	if pull == gpio.Float {
		// periph asks for no bias at all, which leaves whatever resistor was on.
		return floatingInput(chip.Path(), line.Offset)
	}
	return l, takeLine(l, func() error { return l.In(pull, gpio.BothEdges) })
}

func takeLine(l *gpioioctl.GPIOLine, configure func() error) error {
	err := configure()
	if err != nil {
		l.Close()
	}
	return err
}
