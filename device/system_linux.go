package device

import (
	"errors"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/gpio"
)

// The kernel's GPIO_V2_LINE_FLAG values.
const (
	gpioFlagInput        = 1 << 2
	gpioFlagOutput       = 1 << 3
	gpioFlagBothEdges    = 1<<4 | 1<<5
	gpioFlagBiasDisabled = 1 << 10
)

// lineHandle is the descriptor of a line requested from the kernel.
type lineHandle int

// outputStartingHigh sets the direction and the level in one request.
func outputStartingHigh(chipPath string, offset int) (Output, error) {
	config := unix.GPIOV2LineConfig{Flags: gpioFlagOutput, Num_attrs: 1}
	config.Attrs[0] = unix.GPIOV2LineConfigAttribute{
		Attr: unix.GPIOV2LineAttribute{Id: unix.GPIO_V2_LINE_ATTR_ID_OUTPUT_VALUES, Flags: 1},
		Mask: 1,
	}
	return requestLine(chipPath, offset, config)
}

// floatingInput switches both built-in resistors off.
func floatingInput(chipPath string, offset int) (Input, error) {
	return requestLine(chipPath, offset, unix.GPIOV2LineConfig{Flags: gpioFlagInput | gpioFlagBothEdges | gpioFlagBiasDisabled})
}

func requestLine(chipPath string, offset int, config unix.GPIOV2LineConfig) (lineHandle, error) {
	chip, err := os.Open(chipPath)
	if err != nil {
		return -1, err
	}
	defer chip.Close()
	request := unix.GPIOV2LineRequest{Num_lines: 1, Config: config, Fd: -1}
	request.Offsets[0] = uint32(offset)
	copy(request.Consumer[:], "edged")
	err = ioctl(chip.Fd(), unix.GPIO_V2_GET_LINE_IOCTL, unsafe.Pointer(&request))
	return lineHandle(request.Fd), err
}

// Read takes a line that cannot be read for low, as periph does.
func (h lineHandle) Read() gpio.Level {
	values := unix.GPIOV2LineValues{Mask: 1}
	return ioctl(uintptr(h), unix.GPIO_V2_LINE_GET_VALUES_IOCTL, unsafe.Pointer(&values)) == nil && values.Bits == 1
}

func (h lineHandle) WaitForEdge(timeout time.Duration) bool {
	// Go's own signals interrupt a poll.
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); {
		waiting := []unix.PollFd{{Fd: int32(h), Events: unix.POLLIN}}
		if n, _ := unix.Poll(waiting, int(time.Until(deadline).Milliseconds())+1); n == 1 {
			var event [unsafe.Sizeof(unix.GPIOV2LineEvent{})]byte
			if _, err := unix.Read(int(h), event[:]); err == nil {
				return true
			}
			time.Sleep(time.Until(deadline)) // the chip has gone
		}
	}
	return false
}

func (h lineHandle) Out(level gpio.Level) error {
	values := unix.GPIOV2LineValues{Mask: 1}
	if level {
		values.Bits = 1
	}
	return ioctl(uintptr(h), unix.GPIO_V2_LINE_SET_VALUES_IOCTL, unsafe.Pointer(&values))
}

func (h lineHandle) Close() { _ = unix.Close(int(h)) }

func ioctl(fd, request uintptr, arg unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, request, uintptr(arg)); errno != 0 {
		return errno
	}
	return nil
}

// keepStdinOpen fills descriptor 0 if it is free: a new descriptor takes the lowest number.
func keepStdinOpen() (err error) {
	if _, err = unix.FcntlInt(0, unix.F_GETFD, 0); errors.Is(err, unix.EBADF) {
		_, err = unix.Open(os.DevNull, unix.O_RDONLY, 0)
	}
	return err
}
