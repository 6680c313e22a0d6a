package ota

import (
	"errors"
	"fmt"
)

// ErrRefused matches every error that lies with a pack, a manifest or a
// request, as opposed to the network or the disk.
var ErrRefused = errors.New("refused")

type refusal struct{ error }

func (r refusal) Unwrap() []error { return []error{r.error, ErrRefused} }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }
