package console

import (
	"net/http"

	"edged/console/api"
)

func (h *handlers) fleet(w http.ResponseWriter, _ *http.Request) error {
	var fleet api.Fleet
	if h.Fleet != nil {
		fleet = h.Fleet()
	}
	fleet.Devices = listOf(fleet.Devices)
	return sendJSON(w, fleet, nil)
}
