package capture

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// sensorMode is one way to read a Pi camera's sensor: w×h pixels, from a view of so many of the sensor's.
type sensorMode struct{ w, h, depth, viewW, viewH int }

// listCameras returns what rpicam-vid says of its cameras, or as much as it said in time.
func listCameras(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	c, err := rpicamVid("--list-cameras").start(ctx)
	if err != nil {
		return ""
	}
	defer c.Close()
	list, _ := io.ReadAll(io.LimitReader(c, 64<<10))
	return string(list)
}

// widestMode picks a mode that sees the whole sensor, so that the view stays under its zones and masks whatever the
// size. Left alone, rpicam-vid takes one that crops. Of those that are wide enough, the smallest is the fastest.
func widestMode(list string, sensor, width int) (sensorMode, bool) {
	modes := parseModes(list, sensor)
	if len(modes) == 0 {
		return sensorMode{}, false
	}
	widest := slices.MaxFunc(modes, func(a, b sensorMode) int { return cmp.Or(a.viewW-b.viewW, a.viewH-b.viewH) })
	// Some sensors' whole views differ by a few pixels.
	modes = slices.DeleteFunc(modes, func(m sensorMode) bool { return 50*m.viewW < 49*widest.viewW || 50*m.viewH < 49*widest.viewH })
	return slices.MinFunc(modes, func(a, b sensorMode) int {
		return cmp.Or(min(b.w, width)-min(a.w, width), a.w-b.w, a.depth-b.depth)
	}), true
}

// parseModes reads lines like these:
//
//	0 : imx708 [4608x2592 10-bit RGGB] (/base/soc/i2c0mux/i2c@1/imx708@1a)
//	    Modes: 'SRGGB10_CSI2P' : 1536x864 [120.13 fps - (768, 432)/3072x1728 crop]
//	                             2304x1296 [56.03 fps - (0, 0)/4608x2592 crop]
func parseModes(list string, sensor int) (modes []sensorMode) {
	format, size := regexp.MustCompile(`'[A-Z]+(\d+)\w*' :`), regexp.MustCompile(`(\d+x\d+) \[.*/(\d+x\d+) crop\]`)
	camera, mode := -1, sensorMode{}
	for line := range strings.Lines(list) {
		if number, _, found := strings.Cut(line, " : "); found && !strings.HasPrefix(line, " ") {
			camera, _ = strconv.Atoi(number)
		}
		if found := format.FindStringSubmatch(line); found != nil {
			mode.depth, _ = strconv.Atoi(found[1])
		}
		// Eight bits lose the shadows, in which faces often are.
		if found := size.FindStringSubmatch(line); found != nil && camera == sensor && mode.depth > 8 {
			_, _ = fmt.Sscanf(found[1]+" "+found[2], "%dx%d %dx%d", &mode.w, &mode.h, &mode.viewW, &mode.viewH)
			modes = append(modes, mode)
		}
	}
	return modes
}
