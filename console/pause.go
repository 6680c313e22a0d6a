package console

import (
	"net/http"

	"edged/console/api"
)

func (h *handlers) setPaused(w http.ResponseWriter, r *http.Request) error {
	pausing, err := readJSON[api.Pausing](w, r)
	if err != nil {
		return err
	}
	if pausing.Paused == nil {
		return invalid("paused must be true or false")
	}
	return sendNothing(w, h.Device.SetPaused(r.Context(), *pausing.Paused))
}
