package device_test

import (
	"slices"
	"testing"
	"time"

	"periph.io/x/conn/v3/gpio"

	"edged/device"
	"edged/device/devicetest"
)

// board is a set of pins with a way to watch and move them from outside.
type board struct {
	device.Pins
	// low, high and input are free lines.
	low, high, input device.Line
	// levels returns every level that the line has been driven to, without repeats.
	levels func(device.Line) []bool
	// press drives the input high.
	press func()
}

func TestRecordingPinsConform(t *testing.T) {
	pins := devicetest.NewPins("GPIO17", "GPIO22", "GPIO27")
	lines, _ := pins.Lines()
	checkConformance(t, board{
		Pins: pins, low: lines[0], high: lines[1], input: lines[2],
		levels: func(l device.Line) []bool { return pins.Levels(l.Name) },
		press:  func() { pins.Drive("GPIO27", true) },
	})
}

// checkConformance is the contract of device.Pins. The kernel's pins meet it in periph_guest_test.go.
func checkConformance(t *testing.T, b board) {
	lines, err := b.Lines()
	if err != nil || !slices.Contains(lines, b.low) {
		t.Fatalf("Lines() = %v, %v; want %v among them", lines, err, b.low)
	}
	t.Run("an output that idles low", func(t *testing.T) { checkOutput(t, b, b.low, gpio.Low) })
	t.Run("an output that idles high", func(t *testing.T) { checkOutput(t, b, b.high, gpio.High) })
	t.Run("an input", func(t *testing.T) {
		in, err := b.Input(b.input, gpio.Float)
		must(t, err)
		defer in.Close()
		if in.WaitForEdge(20*time.Millisecond) || in.Read() != gpio.Low {
			t.Fatal("an untouched input has moved")
		}
		// An emulated press is brief, and a busy host can sleep through one.
		for range 20 {
			if b.press(); in.WaitForEdge(3*time.Second) && in.Read() == gpio.High {
				return
			}
		}
		t.Fatal("every press was missed")
	})
}

func checkOutput(t *testing.T, b board, line device.Line, idle gpio.Level) {
	out, err := b.Output(line, idle)
	must(t, err)
	if _, err := b.Output(line, gpio.High); err == nil {
		t.Error("a held line was handed out again")
	}
	must(t, out.Out(!idle))
	must(t, out.Out(idle))
	out.Close()
	out, err = b.Output(line, idle)
	must(t, err)
	out.Close()
	if got, want := b.levels(line), []bool{bool(idle), !bool(idle), bool(idle)}; !slices.Equal(got, want) {
		t.Errorf("the line went %v, want %v: any other level clicks a relay", got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
