//go:build !recordpins

package main

import "edged/device"

func daemonPins() device.Pins { return device.SystemPins() }
