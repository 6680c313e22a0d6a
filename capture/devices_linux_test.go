package capture

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"
)

func TestThePiCameraSeesTheSameViewAtEverySize(t *testing.T) {
	const list = `Available cameras
-----------------
0 : imx219 [3280x2464 10-bit RGGB] (/base/axi/pcie@120000/rp1/i2c@88000/imx219@10)
    Modes: 'SRGGB10_CSI2P' : 640x480 [206.65 fps - (1000, 752)/1280x960 crop]
                             1640x1232 [41.85 fps - (0, 0)/3280x2464 crop]
                             1920x1080 [47.57 fps - (680, 692)/1920x1080 crop]
                             3280x2464 [21.19 fps - (0, 0)/3280x2464 crop]
           'SRGGB8' : 1640x1232 [83.70 fps - (0, 0)/3280x2464 crop]

1 : imx477 [4056x3040 12-bit RGGB] (/base/axi/pcie@120000/rp1/i2c@80000/imx477@1a)
    Modes: 'SRGGB10_CSI2P' : 1332x990 [120.05 fps - (696, 528)/2664x1980 crop]
           'SRGGB12_CSI2P' : 2028x1080 [50.03 fps - (0, 440)/4056x2160 crop]
                             2028x1520 [40.01 fps - (0, 0)/4056x3040 crop]
                             4056x3040 [10.00 fps - (0, 0)/4056x3040 crop]
`
	for asked, want := range map[[2]int]sensorMode{
		{0, 640}:  {1640, 1232, 10, 3280, 2464},
		{0, 1280}: {1640, 1232, 10, 3280, 2464},
		{0, 1920}: {3280, 2464, 10, 3280, 2464},
		{1, 1280}: {2028, 1520, 12, 4056, 3040},
		{1, 4096}: {4056, 3040, 12, 4056, 3040},
		{2, 1280}: {},
	} {
		if got, ok := widestMode(list, asked[0], asked[1]); got != want || ok != (want.w > 0) {
			t.Errorf("camera %d at %d px: got %v, want %v", asked[0], asked[1], got, want)
		}
	}
}

func TestAFullUSBBusFallsBackOnMJPEG(t *testing.T) {
	for mjpeg, want := range map[error]error{nil: nil, errors.New("no such format"): errNoBandwidth} {
		_, err := withinBandwidth(func(formats ...string) (driver, error) {
			if formats[0] == "MJPG" {
				return nil, mjpeg
			}
			return nil, explainV4L2(unix.ENOSPC)
		})
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
