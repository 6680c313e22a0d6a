// Package ota delivers model packs over the air, and decides which pack runs.
//
// The owner signs packs and puts them in a folder for any static web server,
// with the package publish; the package signed reads that folder's formats.
// On the device an Updater takes each pack through these steps:
//
//	manifest → download → verify → self-test → exam → rebuild → switch → trial
//
// Until the switch, recognition is untouched. The switch is one rename on disk
// and one pointer in memory, so a power cut finds either the old pack or the
// new one. A pack that fails a step, or its trial, is held until the owner
// retries it.
//
// A crash is a daemon that ended without stopping in order, with no reboot
// since: a panic, the out-of-memory killer, the watchdog, kill -9. Crashes count
// from the self-test on, since loading a pack can itself be what crashes.
package ota
