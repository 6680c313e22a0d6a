package doctor

import (
	"cmp"
	"fmt"

	"edged/capture"
	"edged/configs"
	"edged/daemon/service"
	"edged/inference"
	"edged/inference/face"
	"edged/internal/picture"
)

// adviseOnView returns the setting that would make the faces in a frame upright and of their true shape, or nothing.
func adviseOnView(model *inference.Model, camera configs.Camera, frame *picture.Picture) string {
	if model != nil {
		quarters, upright, f := service.WayUp(model, frame)
		rotate := (camera.Rotate + 90*quarters) % 360
		if quarters != 0 {
			return fmt.Sprintf("the picture is not upright; set rotate: %d", rotate)
		}
		if f != nil && f.Squeezed() {
			return "faces look squeezed; set aspect: " + string(trueAspect(model, upright, f.Box, rotate))
		}
	}
	w, h := frame.W, frame.H
	if camera.Rotate%180 != 0 {
		w, h = h, w
	}
	if camera.Aspect == "" && capture.IsGuessedShape(w, h) {
		return "a picture of this size is squeezed from one of two shapes; set aspect: 16:9, or 4:3 for an older camera"
	}
	return ""
}

// trueAspect tries the shapes that cameras have, and returns the one that gives a face the most usual breadth.
func trueAspect(model *inference.Model, p *picture.Picture, box face.Box, rotate int) (best configs.Aspect) {
	leastMiss := float32(1)
	for i, aspect := range []configs.Aspect{"16:9", "4:3", "1:1", "21:9", "32:9"} {
		shape := aspect.Ratio()
		if rotate%180 != 0 {
			shape = 1 / shape
		}
		widened := p.Scaled(p.Bounds(), int(shape*float64(p.H)), p.H)
		centre := box.Centre()
		centre.X *= float32(widened.W) / float32(p.W)
		f, err := model.InCrop(inference.Crop(widened, face.Square(centre, box.Size())))
		if best = cmp.Or(best, aspect); err != nil {
			continue
		}
		// Faces differ, so a rarer shape must fit clearly better.
		if miss := max(f.Breadth()-face.UsualBreadth, face.UsualBreadth-f.Breadth()) + 0.05*float32(i/2); miss < leastMiss {
			best, leastMiss = aspect, miss
		}
	}
	return best
}
