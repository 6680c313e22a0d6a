package console

import (
	"net/http"

	"edged/capture"
	"edged/capture/onvif"
	"edged/console/api"
)

func presentCameras(w http.ResponseWriter, r *http.Request) error {
	return sendFound(w, capture.Present(r.Context()), nil)
}

func searchCameras(w http.ResponseWriter, r *http.Request) error {
	found, err := onvif.Search(r.Context())
	return sendFound(w, found, err)
}

func cameraStreams(w http.ResponseWriter, r *http.Request) error {
	login, err := readJSON[api.CameraLogin](w, r)
	if err != nil {
		return err
	}
	found, err := onvif.Streams(r.Context(), login.Address, login.Username, login.Password)
	return sendFound(w, found, err)
}

func sendFound(w http.ResponseWriter, found []capture.Found, err error) error {
	if err != nil {
		return api.Refusal(api.CodeUnavailable, err)
	}
	cameras := make([]api.FoundCamera, len(found))
	for i, camera := range found {
		cameras[i] = api.FoundCamera(camera)
	}
	return sendJSON(w, cameras, nil)
}
