package api

import "errors"

// Code tells programs what kind of failure an [Error] is.
type Code string

// The kinds of failure. An error that is no [Error] goes out as CodeInternal, with its text.
const (
	CodeInvalid      Code = "invalid"       // a bad photo, name, backup, pack or parameter
	CodeNotFound     Code = "not_found"     // no such person, photo, visit, camera or pin
	CodeSeveralFaces Code = "several_faces" // pick one of Error.Faces
	CodeNeedsForce   Code = "needs_force"   // the photo is poor, or the face resembles someone else or not this person
	CodeConflict     Code = "conflict"      // a name in use, nothing to roll back to, updates off
	CodeTooLarge     Code = "too_large"
	CodeBusy         Code = "busy"        // try again shortly
	CodeUnavailable  Code = "unavailable" // a camera sends nothing, or the daemon is stopping
	CodeUnauthorized Code = "unauthorized"
	CodeForbidden    Code = "forbidden"
	CodeInternal     Code = "internal"
)

// Error is a failure as it crosses the wire. Its message is one sentence that suits both the
// command line and the page, so it names no flag and no button.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"error"`
	// Faces are the faces to choose from, left to right, in the upright photo's own pixels.
	Faces []Box `json:"faces,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Refusal gives err's text a code.
func Refusal(code Code, err error) *Error {
	return &Error{Code: code, Message: err.Error()}
}

// CodeOf returns the code of the [Error] in err's chain, or CodeInternal.
func CodeOf(err error) Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return CodeInternal
}
