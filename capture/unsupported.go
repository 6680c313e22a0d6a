//go:build !linux

package capture

import (
	"context"
	"errors"
	"os"
	"os/exec"

	"edged/configs"
)

func tieToParent(*exec.Cmd) {}

func widenPipe(*os.File) {}

func openV4L2(context.Context, string, configs.Camera) (driver, error) {
	return nil, errors.New("USB cameras need Linux")
}
