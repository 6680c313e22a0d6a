package console

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"edged/console/monitor"
)

const (
	// A viewer shows the frame that it was sent last or, while that is on its way, the one before.
	shownEach = 2
	shownFor  = 15 * time.Second
	// maxShownPixels is four 4K frames, at three bytes a pixel or less.
	maxShownPixels = 32 << 20
)

// frameMark is what a viewer calls itself and one of its frames.
type frameMark struct{ camera, viewer, frame string }

func markOf(r *http.Request) frameMark {
	return frameMark{r.PathValue("camera"), r.URL.Query().Get("viewer"), r.URL.Query().Get("frame")}
}

// shownFrames keeps the frames that viewers have on their screens, so that a tap means the face that was tapped
// and not whoever stands there a moment later.
type shownFrames struct {
	mu     sync.Mutex
	frames []*shownFrame // newest first
}

type shownFrame struct {
	frameMark

	shot   *monitor.Shot
	pixels int
	expiry *time.Timer
}

func (s *shownFrames) keep(mark frameMark, shot *monitor.Shot, pixels int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := &shownFrame{frameMark: mark, shot: shot, pixels: pixels}
	kept.expiry = time.AfterFunc(shownFor, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.drop(func(f *shownFrame) bool { return f == kept })
	})
	s.frames = slices.Insert(s.frames, 0, kept)
	all, ofViewer, total := 0, 0, 0
	s.drop(func(f *shownFrame) bool {
		if f.viewer == mark.viewer {
			if ofViewer++; ofViewer > shownEach {
				return true
			}
		}
		all, total = all+1, total+f.pixels
		return all > shownEach && (total > maxShownPixels || all > shownEach*maxViewers)
	})
}

func (s *shownFrames) drop(match func(*shownFrame) bool) {
	var kept []*shownFrame
	for _, f := range s.frames {
		if match(f) {
			f.expiry.Stop()
		} else {
			kept = append(kept, f)
		}
	}
	s.frames = kept
}

func (s *shownFrames) find(mark frameMark) *monitor.Shot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.frames, func(f *shownFrame) bool { return f.frameMark == mark }); i >= 0 {
		return s.frames[i].shot
	}
	return nil
}
