package console

import (
	"net/http"

	"edged/console/api"
)

func (h *handlers) amend(w http.ResponseWriter, r *http.Request) error {
	amendment, err := readJSON[api.Amendment](w, r)
	if err != nil {
		return err
	}
	if *amendment == (api.Amendment{}) {
		return invalid("give at least one of name, groups, until and muted")
	}
	person, err := h.Gallery.Amend(r.Context(), r.PathValue("who"), *amendment)
	return sendJSON(w, person, err)
}

func (h *handlers) merge(w http.ResponseWriter, r *http.Request) error {
	merging, err := readJSON[api.Merging](w, r)
	if err != nil {
		return err
	}
	person, err := h.Gallery.Merge(r.Context(), r.PathValue("who"), merging.Into)
	return sendJSON(w, person, err)
}
