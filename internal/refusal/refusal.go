// Package refusal makes errors that have a kind for programs and a sentence of their own for people.
package refusal

import "fmt"

// New is [fmt.Errorf] with a result that also matches kind, whose text it leaves out.
func New(kind error, format string, a ...any) error {
	return &refusedError{kind: kind, reason: fmt.Errorf(format, a...)}
}

type refusedError struct{ kind, reason error }

func (e *refusedError) Error() string   { return e.reason.Error() }
func (e *refusedError) Unwrap() []error { return []error{e.kind, e.reason} }
