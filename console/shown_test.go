package console

import (
	"strconv"
	"testing"

	"edged/console/monitor"
)

func TestShownFramesAreKeptForEachViewerWithinABound(t *testing.T) {
	var shown shownFrames
	mark := func(viewer, frame int) frameMark {
		return frameMark{"front", strconv.Itoa(viewer), strconv.Itoa(frame)}
	}
	tapped := new(monitor.Shot)
	shown.keep(mark(1, 1), tapped, 1)
	shown.keep(mark(1, 2), new(monitor.Shot), 1)
	for frame := range 100 {
		shown.keep(mark(2, frame), new(monitor.Shot), 1)
	}
	if shown.find(mark(1, 1)) != tapped || shown.find(mark(2, 97)) != nil {
		t.Errorf("another viewer's frames left %d", len(shown.frames))
	}
	for viewer := range 100 {
		shown.keep(mark(viewer, 0), new(monitor.Shot), maxShownPixels/4)
	}
	if len(shown.frames) != 4 {
		t.Errorf("%d large frames are kept", len(shown.frames))
	}
}
