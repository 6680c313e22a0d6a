package console

import (
	"io"
	"net/http"

	"edged/console/api"
	"edged/gallery"
	"edged/internal/photo"
)

func (h *handlers) listPeople(w http.ResponseWriter, r *http.Request) error {
	people, err := h.Gallery.People(r.Context())
	return sendJSON(w, listOf(people), err)
}

func (h *handlers) person(w http.ResponseWriter, r *http.Request) error {
	person, err := h.Gallery.Person(r.Context(), r.PathValue("who"))
	return sendJSON(w, person, err)
}

func (h *handlers) enroll(w http.ResponseWriter, r *http.Request) error {
	return h.enrollAs(w, r, r.URL.Query().Get("name"))
}

func (h *handlers) enrollAs(w http.ResponseWriter, r *http.Request, name string) error {
	face, err := faceParameter(r)
	if err != nil {
		return err
	}
	at, err := pointParameter(r)
	if err != nil {
		return err
	}
	if at != nil && face != 0 {
		return invalid("give either face or at, not both")
	}
	force, err := flagParameter(r, "force")
	if err != nil {
		return err
	}
	upload, err := readFile(w, r, photo.MaxBytes)
	if err != nil {
		return err
	}
	person, err := h.Gallery.Enroll(r.Context(), name, upload, api.EnrollOptions{Face: face, At: at, Force: force})
	return sendJSON(w, person, err)
}

func (h *handlers) addCounterExample(w http.ResponseWriter, r *http.Request) error {
	face, err := faceParameter(r)
	if err != nil {
		return err
	}
	upload, err := readFile(w, r, photo.MaxBytes)
	if err != nil {
		return err
	}
	person, err := h.Gallery.AddCounterExample(r.Context(), r.PathValue("who"), upload, face)
	return sendJSON(w, person, err)
}

func (h *handlers) remove(w http.ResponseWriter, r *http.Request) error {
	return sendNothing(w, h.afterErasing(r.Context(), h.Gallery.Remove(r.Context(), r.PathValue("who"))))
}

func (h *handlers) photo(w http.ResponseWriter, r *http.Request) error {
	jpeg, err := h.Gallery.Photo(r.Context(), r.PathValue("who"), r.PathValue("photo"))
	return sendJPEG(w, jpeg, err)
}

func (h *handlers) removePhoto(w http.ResponseWriter, r *http.Request) error {
	return sendNothing(w, h.Gallery.RemovePhoto(r.Context(), r.PathValue("who"), r.PathValue("photo")))
}

func (h *handlers) identify(w http.ResponseWriter, r *http.Request) error {
	upload, err := readFile(w, r, photo.MaxBytes)
	if err != nil {
		return err
	}
	faces, err := h.Gallery.Identify(r.Context(), upload)
	return sendJSON(w, api.Identified{Faces: listOf(faces)}, err)
}

func (h *handlers) backUp(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Content-Type", "application/gzip")
	w.Header().Set("Content-Disposition", `attachment; filename="edged-people.tar.gz"`)
	return h.sendStream(w, func(body io.Writer) error { return h.Gallery.Export(r.Context(), body) })
}

func (h *handlers) copyGallery(w http.ResponseWriter, r *http.Request) error {
	return h.sendStream(w, func(body io.Writer) error {
		return h.Gallery.CopyGallery(r.Context(), r.URL.Query().Get("model"), body)
	})
}

func (h *handlers) sendStream(w http.ResponseWriter, write func(io.Writer) error) error {
	body := &begunWriter{Writer: w}
	err := write(body)
	if err != nil && body.begun {
		h.Log.Error("a download broke off", "error", err)
		panic(http.ErrAbortHandler) // Cuts the connection, so that half a copy cannot pass for a whole one.
	}
	return err
}

type begunWriter struct {
	io.Writer
	begun bool
}

func (b *begunWriter) Write(p []byte) (int, error) {
	b.begun = true
	return b.Writer.Write(p)
}

func (h *handlers) restore(w http.ResponseWriter, r *http.Request) error {
	return h.importBackup(w, r, api.ImportOptions{Plan: r.URL.Query().Get("plan")})
}

func (h *handlers) previewRestore(w http.ResponseWriter, r *http.Request) error {
	return h.importBackup(w, r, api.ImportOptions{DryRun: true})
}

func (h *handlers) importBackup(w http.ResponseWriter, r *http.Request, o api.ImportOptions) (err error) {
	if o.Replace, err = flagParameter(r, "replace"); err != nil {
		return err
	}
	if o.BringBack, err = flagParameter(r, "bring_back"); err != nil {
		return err
	}
	if o.Background, err = flagParameter(r, "background"); err != nil {
		return err
	}
	backup, err := readFile(w, r, gallery.MaxExportBytes)
	if err != nil {
		return err
	}
	imported, err := h.Gallery.Import(r.Context(), backup, o)
	return sendJSON(w, imported, h.afterErasing(r.Context(), err))
}

func (h *handlers) dismissDamage(w http.ResponseWriter, r *http.Request) error {
	return sendNothing(w, h.Gallery.DismissDamage(r.Context()))
}
