package daemon

import (
	"context"

	"edged/report/webhook"
)

func (d *daemon) startWebhooks(context.Context) error {
	for i, settings := range d.Settings.Webhooks {
		hook := webhook.New(webhook.Options{Settings: settings, Number: i + 1, Device: d.Settings.Device, Armed: d.panel.Armed, Log: d.Log})
		d.hooks = append(d.hooks, hook)
		d.parts.start(hook.Name(), neverFails(hook.Run))
	}
	if len(d.hooks) > 0 {
		d.followRemovals(func(removed map[string]bool) {
			for _, hook := range d.hooks {
				hook.Forget(removed)
			}
		})
	}
	return nil
}

// followRemovals calls tell with the IDs of those who have left the gallery.
func (d *daemon) followRemovals(tell func(removed map[string]bool)) {
	if d.gallery == nil {
		return
	}
	enrolled := func() map[string]bool {
		ids := map[string]bool{}
		for _, person := range d.people() {
			ids[person.ID] = true
		}
		return ids
	}
	before := enrolled()
	d.followPeople(func() {
		now := enrolled()
		for id := range now {
			delete(before, id)
		}
		if len(before) > 0 {
			tell(before)
		}
		before = now
	})
}

// webhookProblems are failed deliveries, and filters that wait in vain.
func (d *daemon) webhookProblems() (problems []string) {
	for i, hook := range d.hooks {
		if problem := hook.Problem(); problem != "" {
			problems = append(problems, problem)
		}
		problems = append(problems, d.deadEnds(d.Settings.Webhooks[i].Filter(), hook.Name())...)
	}
	return problems
}
