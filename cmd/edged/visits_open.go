package main

import (
	"cmp"
	"context"
	"errors"

	"edged/console/api"
	"edged/console/client"
	"edged/daemon/service"
	"edged/gallery"
	"edged/history"
)

// withHistory calls use with the running daemon's history or, if none runs, with the one on disk.
func (a *app) withHistory(ctx context.Context, want purpose, use func(api.History) error) error {
	return a.viaDaemonOr(ctx, func(daemon *client.Client) error { return use(daemon) }, func() error {
		if err := a.becomeDataOwner(); err != nil {
			return err
		}
		people, err := gallery.Open(gallery.Options{Dir: a.loaded.Data, ReadOnly: want == toRead, Log: a.log})
		if err != nil {
			return err
		}
		defer people.Close()
		visits := history.New(history.Options{Dir: a.loaded.Data, Gallery: people, Log: a.log})
		defer visits.Close()
		if want != toRead {
			defer a.warnUnlessLasting()
		} else if err := visits.Tend(); errors.Is(err, gallery.ErrStorage) {
			a.warnf("%v", err)
		} else if err != nil {
			return err
		}
		return use(service.NewHistory(visits, people))
	})
}

// withHistoryFollowing makes a change to the gallery on disk, and has the history follow it. The history also looks
// first, since a change such as an import can hide an earlier erasure.
func (a *app) withHistoryFollowing(ctx context.Context, people *gallery.Gallery, change func() error) error {
	visits := history.New(history.Options{Dir: a.loaded.Data, Gallery: people, Log: a.log})
	defer visits.Close()
	_ = visits.FollowGallery() // It fails again below.
	return cmp.Or(change(), service.NewHistory(visits, people).FollowGallery(ctx))
}
