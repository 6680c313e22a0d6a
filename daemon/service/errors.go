package service

import (
	"context"
	"errors"
	"fmt"

	"edged/console/api"
	"edged/gallery"
	"edged/inference"
	"edged/internal/photo"
)

// refusal gives a code to the errors that are the caller's to mend. Others pass as they are.
func refusal(err error) error {
	if errors.As(err, new(*gallery.ResemblesError)) || errors.As(err, new(*gallery.PoorPhotoError)) {
		return api.Refusal(api.CodeNeedsForce, err)
	}
	for _, kind := range []struct {
		code   api.Code
		causes []error
	}{
		{api.CodeNotFound, []error{gallery.ErrNotFound}},
		{api.CodeConflict, []error{gallery.ErrNameTaken, gallery.ErrLastFace, gallery.ErrFull, gallery.ErrNotAgreed}},
		{api.CodeTooLarge, []error{photo.ErrTooLarge}},
		{api.CodeInvalid, []error{gallery.ErrBadName, gallery.ErrBadDate, gallery.ErrSamePerson, gallery.ErrBadExport, photo.ErrNotPhoto, photo.ErrDamaged}},
	} {
		for _, cause := range kind.causes {
			if errors.Is(err, cause) {
				return api.Refusal(kind.code, err)
			}
		}
	}
	return err
}

// orRefusal is refusal for calls that mostly fail through what they were given:
// whatever is not the disk or the caller giving up gets the code.
func orRefusal(err error, code api.Code) error {
	err = refusal(err)
	if err == nil || api.CodeOf(err) != api.CodeInternal || errors.Is(err, gallery.ErrStorage) || errors.Is(err, context.Canceled) {
		return err
	}
	return api.Refusal(code, err)
}

// PhotoRefusal codes the reason why a photo's face cannot be used, and lists the faces of a group photo.
func PhotoRefusal(err error, reduction int) error {
	several, ok := errors.AsType[*inference.SeveralFacesError](err)
	if !ok {
		return orRefusal(err, api.CodeInvalid)
	}
	choice := api.Refusal(api.CodeSeveralFaces, fmt.Errorf("the photo shows %d faces", len(several.Boxes)))
	for _, box := range several.Boxes {
		r := enlarged(box, reduction).Rect()
		choice.Faces = append(choice.Faces, api.Box{r.Min.X, r.Min.Y, r.Dx(), r.Dy()})
	}
	return choice
}
