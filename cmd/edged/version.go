package main

import (
	"runtime"
	"runtime/debug"
	"strings"
)

// release is set by the linker: -X main.release=1.2.3.
var release string

// programVersion is the release or, after a plain `go install`, what Go recorded of the checkout.
func programVersion() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "dev"
}

type versionCmd struct{}

func (*versionCmd) Run(app *app) error {
	v := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{programVersion(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	return app.printf(v, "edged %s (%s, %s)", v.Version, v.Platform, v.Go)
}
