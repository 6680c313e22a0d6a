//go:build !linux

package device

import "errors"

func outputStartingHigh(string, int) (Output, error) { return nil, errors.ErrUnsupported }

func floatingInput(string, int) (Input, error) { return nil, errors.ErrUnsupported }

func keepStdinOpen() error { return nil }
