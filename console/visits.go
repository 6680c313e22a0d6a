package console

import (
	"bytes"
	"context"
	"image/png"
	"net/http"

	"edged/console/api"
	"edged/console/monitor"
	"edged/internal/event"
)

func (h *handlers) listVisits(w http.ResponseWriter, r *http.Request) error {
	h.forgetRemoved(r.Context())
	visits := []api.Visit{}
	for _, kept := range h.Monitor.Visits.List() {
		visits = append(visits, h.named(r.Context(), kept.Summary))
	}
	return sendJSON(w, visits, nil)
}

// named fills in the candidate as the gallery has them now.
func (h *handlers) named(ctx context.Context, visit api.Visit) api.Visit {
	person, err := h.Gallery.Person(ctx, visit.Person)
	if visit.Person == "" || err != nil {
		visit.Person = ""
		return visit
	}
	visit.Candidate = person.Name
	if visit.Decision == string(event.Known) {
		visit.Name = person.Name
	}
	if len(person.Photos) > 0 {
		visit.Photo = person.Photos[0].ID
	}
	return visit
}

// forgetRemoved drops the visits that may show someone who has been erased from the gallery.
func (h *handlers) forgetRemoved(ctx context.Context) {
	removed := func(id string) bool {
		_, err := h.Gallery.Person(context.WithoutCancel(ctx), id)
		return id != "" && api.CodeOf(err) == api.CodeNotFound
	}
	gone := map[*monitor.Visit]bool{}
	for _, kept := range h.Monitor.Visits.List() {
		stranger := kept.Summary.Decision == string(event.Unknown)
		gone[kept] = removed(kept.EnrolledAs) || !stranger && removed(kept.Summary.Person)
	}
	h.Monitor.Visits.Forget(func(v *monitor.Visit) bool { return gone[v] })
}

func (h *handlers) clearVisits(w http.ResponseWriter, _ *http.Request) error {
	h.Monitor.Visits.Forget(func(*monitor.Visit) bool { return true })
	return sendNothing(w, nil)
}

func (h *handlers) findVisit(r *http.Request) (*monitor.Visit, error) {
	if visit := h.Monitor.Visits.Find(r.PathValue("visit")); visit != nil {
		return visit, nil
	}
	return nil, notFound("that visit is no longer in memory")
}

func (h *handlers) visitFace(w http.ResponseWriter, r *http.Request) error {
	visit, err := h.findVisit(r)
	if err != nil {
		return err
	}
	image, err := visit.Face()
	return sendJPEG(w, image, err)
}

func (h *handlers) visitFrontal(w http.ResponseWriter, r *http.Request) error {
	visit, err := h.findVisit(r)
	if err != nil {
		return err
	}
	image, err := visit.Frontal()
	if err != nil {
		return notFound("that visit has no frontal view: %v", err)
	}
	return sendJPEG(w, image, nil)
}

func (h *handlers) notThisPerson(w http.ResponseWriter, r *http.Request) error {
	visit, err := h.findVisit(r)
	if err != nil {
		return err
	}
	// The caller says whom it means: the visit's candidate may have changed since it was shown.
	naming, err := readJSON[api.Naming](w, r)
	if err != nil {
		return err
	}
	person, err := h.Device.NotThisPerson(r.Context(), naming.Name, visit.Crop)
	if err == nil {
		h.Monitor.Visits.MarkStored(visit, api.StoredAsCounterExample, person.ID)
	}
	return sendJSON(w, person, err)
}

// enrollVisitor treats the visit's crop as any other photo, so the same checks apply.
func (h *handlers) enrollVisitor(w http.ResponseWriter, r *http.Request) error {
	visit, err := h.findVisit(r)
	if err != nil {
		return err
	}
	force, err := flagParameter(r, "force")
	if err != nil {
		return err
	}
	naming, err := readJSON[api.Naming](w, r)
	if err != nil {
		return err
	}
	var photo bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&photo, visit.Crop.RGBA()); err != nil {
		return err
	}
	// The crop may show a neighbour too. The visitor is the one in its middle.
	middle := visit.Crop.Bounds().Size().Div(2)
	person, err := h.Gallery.Enroll(r.Context(), naming.Name, &photo, api.EnrollOptions{At: &middle, Force: force})
	if err == nil {
		h.Monitor.Visits.MarkStored(visit, api.StoredAsPhoto, person.ID)
	}
	return sendJSON(w, person, err)
}
