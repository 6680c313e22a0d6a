// Package fleet keeps one gallery on every device that has the same key and broker.
//
// The broker retains each of the gallery's records, each crop, and each device's status, all encrypted. There is
// no protocol beyond one rule: a device takes in whatever the broker has that it lacks, and publishes whatever
// it has that the broker lacks. [gallery.Join] makes that end the same everywhere, so a message that is lost,
// repeated, replayed or overwritten costs only time.
//
// docs/formats.md describes the messages.
package fleet
