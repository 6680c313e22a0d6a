package console

import (
	"io"
	"net/http"
	"regexp"

	"edged/capture"
)

// pushPath matches a path as it was sent, which is what the routes go by.
var pushPath = regexp.MustCompile(`^/api/cameras/[^/]+/picture$`)

// isPush reports whether a request is the one thing that the push token allows.
func isPush(r *http.Request) bool {
	return r.Method == http.MethodPost && pushPath.MatchString(r.URL.EscapedPath())
}

// postPicture answers with nothing, so that the push token tells nobody who is enrolled.
func (h *handlers) postPicture(w http.ResponseWriter, r *http.Request) error {
	upload, err := readFile(w, r, capture.MaxPostBytes)
	if err != nil {
		return err
	}
	file, err := io.ReadAll(upload)
	if err != nil {
		return err
	}
	return sendNothing(w, h.Device.PostPicture(r.Context(), r.PathValue("camera"), file))
}
