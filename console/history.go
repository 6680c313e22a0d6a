package console

import (
	"context"
	"io"
	"net/http"

	"edged/console/api"
	"edged/internal/event"
)

func (h *handlers) listHistory(w http.ResponseWriter, r *http.Request) error {
	q, err := api.ParseHistoryQuery(r.URL.Query())
	if err != nil {
		return err
	}
	page, err := h.History.PastVisits(r.Context(), q)
	h.forgetRemoved()
	for i := range page.Visits {
		h.addRecent(r.Context(), &page.Visits[i])
	}
	return sendJSON(w, page, err)
}

// addRecent adds what only memory knows while no pictures are kept.
func (h *handlers) addRecent(ctx context.Context, v *api.PastVisit) {
	kept := h.Monitor.Visits.Find(v.Visit)
	if v.Recent = kept != nil; !v.Recent || v.Face || v.Decision != string(event.Unclear) || v.Corrected || v.Stored != "" {
		return
	}
	if kept.Summary.Score >= event.LeastResemblance {
		nearest := h.named(ctx, kept.Summary)
		v.Candidate, v.Person, v.Photo = nearest.Candidate, nearest.Person, nearest.Photo
	}
}

func (h *handlers) listDays(w http.ResponseWriter, r *http.Request) error {
	q, err := api.ParseHistoryQuery(r.URL.Query())
	if err != nil {
		return err
	}
	page, err := h.History.Days(r.Context(), q)
	return sendJSON(w, page, err)
}

func (h *handlers) historyTable(file string, write func(context.Context, io.Writer, api.History, api.HistoryQuery) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		q, err := api.ParseHistoryQuery(r.URL.Query())
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		w.Header().Set("Content-Disposition", `attachment; filename="`+file+`"`)
		return h.sendStream(w, func(body io.Writer) error { return write(r.Context(), body, h.History, q) })
	}
}

func (h *handlers) clearHistory(w http.ResponseWriter, r *http.Request) error {
	if r.URL.RawQuery != "" {
		return invalid("this erases the whole history, and takes no filter; nothing was erased")
	}
	if err := h.History.ClearHistory(r.Context()); err != nil {
		return err
	}
	return h.clearVisits(w, r)
}

func (h *handlers) keptPicture(which string) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		image, err := h.History.VisitPicture(r.Context(), r.PathValue("visit"), which)
		return sendJPEG(w, image, err)
	}
}

// nameVisit stores no picture.
func (h *handlers) nameVisit(w http.ResponseWriter, r *http.Request) error {
	naming, err := readJSON[api.Naming](w, r)
	if err != nil {
		return err
	}
	person, err := h.Gallery.Person(r.Context(), naming.Name)
	if err == nil {
		err = h.correct(r, person, "")
	}
	return sendJSON(w, person, err)
}
