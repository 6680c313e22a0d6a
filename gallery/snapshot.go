package gallery

import (
	"context"
)

// Snapshot returns the index for o.Model, and keeps no lock. It computes missing
// templates. Unless o.ReadOnly, it stores them if it can, so that the next call
// need not; it writes nothing else. Beside a daemon it gives ErrBusy: see [ReadCopy].
func Snapshot(ctx context.Context, o Options, progress Progress) (*Index, error) {
	if o.Model == nil {
		return nil, errNoModel
	}
	g, err := openForSnapshot(o)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	if err := g.Rebuild(ctx, progress); err != nil {
		return nil, err
	}
	return g.Index(), nil
}

// openForSnapshot opens the gallery for writing only if there are templates to store, and nobody else is using it.
func openForSnapshot(o Options) (*Gallery, error) {
	o.Wait = 0
	reading := o
	reading.ReadOnly = true
	g, err := Open(reading)
	if err != nil || o.ReadOnly || len(g.current().pending) == 0 || g.current().damage != nil || !g.folder.isOurs() {
		return g, err
	}
	if err := g.Close(); err != nil {
		return nil, err
	}
	if g, err := Open(o); err == nil {
		return g, nil
	}
	return Open(reading)
}
