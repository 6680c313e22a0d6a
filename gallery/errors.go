package gallery

import (
	"cmp"
	"errors"
	"fmt"

	"edged/inference"
	"edged/internal/disk"
	"edged/internal/refusal"
)

// The kinds of failure, for errors.Is. The errors returned say more.
var (
	ErrNotFound   = errors.New("not in the gallery")
	ErrBadName    = errors.New("not a usable name")
	ErrBadDate    = errors.New("not a usable end date")
	ErrSamePerson = errors.New("the two are one person")
	ErrNameTaken  = errors.New("the name is taken")
	ErrLastFace   = errors.New("a person needs at least one photo")
	ErrFull       = errors.New("a limit of the gallery is reached")
	ErrBadExport  = errors.New("not a usable gallery export")
	ErrNotAgreed  = errors.New("the import would lose something else than was agreed")
	ErrPoorModel  = errors.New("the model recognises the enrolled people badly")
	// ErrBusy means that another process, usually the daemon, has the gallery open.
	ErrBusy = disk.ErrBusy
	// ErrStorage means that the disk is full, read-only or failing.
	ErrStorage = disk.ErrStorage
)

// refuse returns one of the kinds above with a sentence of its own.
func refuse(kind error, format string, a ...any) error { return refusal.New(kind, format, a...) }

// ResemblesError refuses an enrolment that looks like a mix-up. Enrolment.Force overrides it.
type ResemblesError struct {
	// Name is the name that was asked for.
	Name string
	// Resembles is the enrolled person whom the face shows. If it is empty, the
	// face is merely not that of Name.
	Resembles string
}

func (e *ResemblesError) Error() string {
	if e.Resembles == "" {
		return fmt.Sprintf("this face does not look like the enrolled photos of %q", e.Name)
	}
	return fmt.Sprintf("this face is already enrolled as %q, so it was not added to %q", e.Resembles, e.Name)
}

// PoorPhotoError refuses a photo whose template would match strangers better than its owner. Enrolment.Force overrides it.
type PoorPhotoError struct{ Flaw inference.Flaw }

func (e *PoorPhotoError) Error() string {
	cause := map[inference.Flaw]string{inference.Hidden: "masked", inference.Blurred: "too blurred or blocky"}[e.Flaw]
	return fmt.Sprintf("the face is %s; use a sharp, well-lit photo of the bare face", cmp.Or(cause, string(e.Flaw)))
}
