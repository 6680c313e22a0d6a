package console

import (
	"bytes"
	"net/http"
	"slices"

	"edged/console/api"
	"edged/console/monitor"
	"edged/internal/photo"
)

func (h *handlers) offerPhoto(w http.ResponseWriter, r *http.Request) error {
	upload, err := readFile(w, r, photo.MaxBytes)
	if err != nil {
		return err
	}
	offer, err := h.Offerer.Offer(r.Context(), upload, true)
	return sendJSON(w, offer, err)
}

// offerFrame leaves out the faces in a mask, as recognition does.
func (h *handlers) offerFrame(w http.ResponseWriter, r *http.Request) error {
	shot, err := h.askedShot(r)
	if err != nil {
		return err
	}
	frame, err := shot.JPEG()
	if err != nil {
		return err
	}
	offer, err := h.Offerer.Offer(r.Context(), bytes.NewReader(frame), false)
	for _, camera := range h.Device.System(r.Context()).Cameras {
		offer.Faces = slices.DeleteFunc(offer.Faces, func(f api.OfferedFace) bool {
			x, y := float32(f.Box[0]+f.Box[2]/2)/float32(offer.Width), float32(f.Box[1]+f.Box[3]/2)/float32(offer.Height)
			return camera.Name == r.PathValue("camera") && camera.Areas.Masked(x, y)
		})
	}
	return sendJSON(w, offer, err)
}

// askedShot is the frame that a viewer was sent, if the request names one, and otherwise the next.
func (h *handlers) askedShot(r *http.Request) (*monitor.Shot, error) {
	if !r.URL.Query().Has("frame") {
		return h.nextShot(r)
	}
	if shot := h.shown.find(markOf(r)); shot != nil {
		return shot, nil
	}
	return nil, notFound("that frame is gone; tap the face again")
}

// addPhoto goes by ID, so that someone who was removed meanwhile is not enrolled anew.
func (h *handlers) addPhoto(w http.ResponseWriter, r *http.Request) error {
	person, err := h.Gallery.Person(r.Context(), r.PathValue("who"))
	if api.CodeOf(err) == api.CodeNotFound {
		return notFound("that person is no longer enrolled, so the photo was not added")
	} else if err != nil {
		return err
	}
	return h.enrollAs(w, r, person.Name)
}
