package service

import (
	"context"
	"fmt"
	"io"
	"strings"

	"edged/console/api"
	"edged/gallery"
)

// Export implements [api.Gallery].
func (g *Gallery) Export(ctx context.Context, w io.Writer) error {
	return refusal(g.store.Export(ctx, w))
}

// CopyGallery implements [api.Gallery].
func (g *Gallery) CopyGallery(ctx context.Context, model string, w io.Writer) error {
	return g.store.WriteCopy(ctx, model, w)
}

// Import implements [api.Gallery].
func (g *Gallery) Import(ctx context.Context, backup io.Reader, o api.ImportOptions) (api.Imported, error) {
	done, err := g.store.Import(ctx, backup, gallery.ImportOptions{Replace: o.Replace, DryRun: o.DryRun, Agreed: o.Plan, BringBack: o.BringBack})
	if err != nil {
		return api.Imported{}, refusal(err)
	}
	result := api.Imported{Added: done.Added, Updated: done.Updated, Removed: done.Removed, LeftOut: done.LeftOut, FleetWide: done.Shared}
	for _, loss := range done.Losses {
		result.Losses = append(result.Losses, describeLoss(loss))
	}
	if done.SetAside > 0 {
		result.Losses = append(result.Losses, "The damaged gallery that was set aside: deleted, with what is left of anyone who was not recovered")
	}
	if o.DryRun {
		result.Plan = done.Plan()
	} else if !o.Background {
		err = g.Fit(ctx, nil)
	}
	return result, err
}

// Fit computes the templates that an import has left missing.
func (g *Gallery) Fit(ctx context.Context, progress gallery.Progress) error {
	return g.store.Rebuild(ctx, progress)
}

func describeLoss(loss gallery.Loss) string {
	if loss.Erased {
		return loss.Name + ": erased, with all their photos"
	}
	var parts []string
	if loss.RenamedTo != "" {
		parts = append(parts, "renamed to "+loss.RenamedTo)
	}
	if loss.Reset {
		parts = append(parts, "given the groups, end date and muting of the file")
	}
	if n := len(loss.Faces); n > 0 {
		parts = append(parts, fmt.Sprintf("%d of their photos erased", n))
	}
	if n := len(loss.CounterExamples); n > 0 {
		parts = append(parts, fmt.Sprintf("%d of their counter-examples erased", n))
	}
	return loss.Name + ": " + strings.Join(parts, ", ")
}
