package capture

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The structures and requests of linux/videodev2.h that edged uses. A
// structure's size is part of its request's number, and pointers and times
// make some smaller on 32-bit systems, so sizes are left to the compiler.

const (
	v4l2VideoCapture   = 1 // the buffer type, and the capability bit
	v4l2CapStreaming   = 0x04000000
	v4l2MemoryMmap     = 1
	v4l2FieldNone      = 1
	v4l2BufferError    = 0x40
	v4l2ColorspaceJPEG = 7
	v4l2RangeDefault   = 0
	v4l2RangeFull      = 1
	v4l2ExtendedFields = 0xfeedcafe // asks the driver to fill in the range
)

type v4l2Capability struct {
	driver     [16]byte
	_          [32 + 32 + 4 + 4]byte
	deviceCaps uint32
	_          [3]uint32
}

type v4l2Format struct {
	kind uint32
	_    [0]uintptr // the union that follows has members with pointers

	width, height uint32
	fourCC        [4]byte
	field         uint32
	bytesPerLine  uint32
	_             uint32
	colorspace    uint32
	private       uint32
	_             [2]uint32
	quantization  uint32
	_             [200 - 44]byte
}

type v4l2StreamParameters struct {
	kind            uint32
	_               [2]uint32
	seconds, frames uint32
	_               [200 - 16]byte
}

type v4l2RequestBuffers struct {
	count, kind, memory uint32
	_                   [2]uint32
}

type v4l2Buffer struct {
	index, kind, bytesUsed, flags uint32
	_                             uint32
	_                             unix.Timeval
	_                             [5]uint32
	memory                        uint32
	offset                        uintptr // only the low half is set
	length                        uint32
	_                             [2]uint32
}

// A request's direction and number. ioctl adds the size.
const (
	ioctlWrite = 1<<30 | 'V'<<8
	ioctlRead  = 2<<30 | 'V'<<8

	vidiocQueryCap       = ioctlRead // number 0
	vidiocSetFormat      = ioctlRead | ioctlWrite | 5
	vidiocRequestBuffers = ioctlRead | ioctlWrite | 8
	vidiocQueryBuffer    = ioctlRead | ioctlWrite | 9
	vidiocQueue          = ioctlRead | ioctlWrite | 15
	vidiocDequeue        = ioctlRead | ioctlWrite | 17
	vidiocStreamOn       = ioctlWrite | 18
	vidiocSetParameters  = ioctlRead | ioctlWrite | 22
)

func ioctl[T any](fd int, request uintptr, arg *T) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request|unsafe.Sizeof(*arg)<<16, uintptr(unsafe.Pointer(arg)))
		if errno == 0 {
			return nil
		}
		if !errors.Is(errno, unix.EINTR) {
			return errno
		}
	}
}
