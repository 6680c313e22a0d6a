// Package device is the board that edged runs on: its pins, its thermometer,
// its serial number, and systemd's watchdog.
//
// A [Panel] owns the configured pins. It pulses outputs by the alert rules,
// shows health on an LED, and follows a switch, button or motion sensor. It
// reaches pins through [Pins], which [SystemPins] implements with periph and
// package devicetest with a recorder.
package device
