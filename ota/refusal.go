package ota

import "edged/ota/signed"

// ErrRefused matches every error that lies with a pack, a manifest or a
// request, as opposed to the network or the disk.
var ErrRefused = signed.ErrRefused

func refuse(format string, a ...any) error { return signed.Refuse(format, a...) }
