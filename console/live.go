package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"edged/console/api"
	"edged/console/monitor"
	"edged/internal/area"
)

const (
	frameWait = 5 * time.Second
	// heartbeat keeps proxies from closing a quiet stream, and finds peers that have vanished.
	heartbeat = 15 * time.Second
)

func (h *handlers) nextShot(r *http.Request) (*monitor.Shot, error) {
	name := r.PathValue("camera")
	camera := h.Monitor.FindCamera(name)
	if camera == nil {
		return nil, notFound("there is no camera called %q", name)
	}
	ctx, cancel := context.WithTimeout(r.Context(), frameWait)
	defer cancel()
	shot, err := camera.Next(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, &api.Error{Code: api.CodeUnavailable, Message: fmt.Sprintf("the camera %q is sending no picture", name)}
	}
	return shot, err
}

func (h *handlers) view(w http.ResponseWriter, r *http.Request) error {
	shot, err := h.nextShot(r)
	if err != nil {
		return err
	}
	view, err := shot.Preview()
	if mark := markOf(r); mark.viewer != "" && len(view.Faces) > 0 {
		h.shown.keep(mark, shot, view.Width*view.Height)
	}
	return sendJSON(w, view, err)
}

func (h *handlers) picture(w http.ResponseWriter, r *http.Request) error {
	shot, err := h.nextShot(r)
	if err != nil {
		return err
	}
	image, err := shot.JPEG()
	return sendJPEG(w, image, err)
}

func (h *handlers) setAreas(w http.ResponseWriter, r *http.Request) error {
	areas, err := readJSON[area.Set](w, r)
	if err != nil {
		return err
	}
	return sendNothing(w, h.Device.SetAreas(r.Context(), r.PathValue("camera"), *areas))
}

func (h *handlers) events(w http.ResponseWriter, r *http.Request) error {
	return relay(w, r, h.Monitor.Events)
}

func (h *handlers) changes(w http.ResponseWriter, r *http.Request) error {
	return relay(w, r, h.Monitor.Changes)
}

// relay sends a stream as server-sent events.
func relay[T any](w http.ResponseWriter, r *http.Request, stream *monitor.Stream[T]) error {
	events, stop := stream.Listen()
	defer stop()
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // Asks nginx not to hold events back.
	const comment = ":\n\n"
	for message := comment; stillAdmitted(r) && flushed(w, message); {
		select {
		case <-r.Context().Done():
			return nil
		case <-ticker.C:
			message = comment
		case event, open := <-events:
			if !open {
				return nil
			}
			line, err := json.Marshal(event)
			if err != nil {
				return err
			}
			message = "data: " + string(line) + "\n\n"
		}
	}
	return nil
}

func flushed(w http.ResponseWriter, message string) bool {
	_, err := io.WriteString(w, message)
	return err == nil && http.NewResponseController(w).Flush() == nil
}
