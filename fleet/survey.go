package fleet

import (
	"context"
	"fmt"
	"slices"
	"time"

	"edged/configs"
	"edged/gallery"
)

// visit connects as a command, which is no member, and reads what the devices say of themselves.
func visit(ctx context.Context, key *Key, settings configs.MQTT, then func(*link) error) error {
	l, err := dial(ctx, settings, newTopics(key, settings.Prefix), newRoll("", nil), "", nil)
	if err != nil {
		return err
	}
	defer l.conn.Close()
	if err := l.readDevices(ctx); err != nil {
		return err
	}
	return then(l)
}

// Survey lists the devices by name, each measured against the gallery that the broker has. It changes nothing.
func Survey(ctx context.Context, key *Key, settings configs.MQTT) (devices []Device, err error) {
	err = visit(ctx, key, settings, func(l *link) error {
		if err := l.readRecords(ctx); err != nil {
			return err
		}
		records := map[string]*gallery.Record{}
		for mark := range l.takeTouched() {
			_, records[mark] = l.versions(mark)
		}
		devices = byName(l.roll.devices(digestOf(records)))
		return nil
	})
	return devices, err
}

// Forget takes a device off the list of those whose receipts are awaited, until it is heard again.
func Forget(ctx context.Context, key *Key, settings configs.MQTT, device string) error {
	return visit(ctx, key, settings, func(l *link) error {
		last := l.statusOf(device)
		if !last.Retired && !slices.ContainsFunc(l.roll.devices(digest{}), func(d Device) bool { return d.Device == device }) {
			return fmt.Errorf("the broker knows no device called %.80q; `edged fleet` lists them", device)
		}
		retired := status{Device: device, Serial: max(last.Serial+1, time.Now().UnixMilli()), Time: time.Now().UTC().Truncate(time.Second), Retired: true}
		return l.send(ctx, l.message(l.of(statusKind, device), retired))
	})
}
