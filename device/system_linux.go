package device

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/gpio"
)

const gpioFlagOutput = 1 << 3 // GPIO_V2_LINE_FLAG_OUTPUT

// lineHandle is the descriptor of a line requested from the kernel.
type lineHandle int

// outputStartingHigh sets the direction and the level in one request.
func outputStartingHigh(chipPath string, offset int) (Output, error) {
	chip, err := os.Open(chipPath)
	if err != nil {
		return nil, err
	}
	defer chip.Close()
	request := unix.GPIOV2LineRequest{Num_lines: 1}
	request.Offsets[0] = uint32(offset)
	copy(request.Consumer[:], "edged")
	request.Config.Flags, request.Config.Num_attrs = gpioFlagOutput, 1
	request.Config.Attrs[0] = unix.GPIOV2LineConfigAttribute{
		Attr: unix.GPIOV2LineAttribute{Id: unix.GPIO_V2_LINE_ATTR_ID_OUTPUT_VALUES, Flags: 1},
		Mask: 1,
	}
	if err := ioctl(chip.Fd(), unix.GPIO_V2_GET_LINE_IOCTL, unsafe.Pointer(&request)); err != nil {
		return nil, err
	}
	return lineHandle(request.Fd), nil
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
