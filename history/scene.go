package history

import (
	"image/color"

	"edged/internal/area"
	"edged/internal/picture"
)

const (
	sceneSide    = 480
	sceneQuality = 70
)

// scene is a small copy of a frame. It never changes.
type scene struct {
	frame *picture.Picture
	areas area.Set
}

// Observed takes a small copy of the frame if the changes that fell on it brought a better look at a visitor.
// It calls areas only then.
func (h *History) Observed(camera string, frame *picture.Picture, areas func() area.Set) {
	wanting := h.pendingWhere(func(p *pending) bool { return p.wantsScene && p.Camera == camera })
	if len(wanting) == 0 {
		return
	}
	taken := &scene{frame.Fit(sceneSide), areas()}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, copied := range wanting {
		if p := h.pending[copied.ID]; p != nil {
			p.scene, p.wantsScene = taken, false
		}
	}
}

// jpeg blacks out the masks, which cover what is none of the owner's business.
func (s *scene) jpeg() ([]byte, error) {
	pixels, w, h := s.frame.RGBA(), s.frame.W, s.frame.H
	for i := range w * h {
		if x, y := i%w, i/w; s.areas.Masked((float32(x)+0.5)/float32(w), (float32(y)+0.5)/float32(h)) {
			pixels.SetRGBA(x, y, color.RGBA{A: 255})
		}
	}
	return picture.FromImage(pixels).JPEG(sceneQuality)
}
