package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"edged/configs"
	"edged/console/api"
)

// withAdvice adds the way out that only the command line can offer.
func withAdvice(err error) error {
	refusal, _ := errors.AsType[*api.Error](err)
	switch api.CodeOf(err) {
	case api.CodeSeveralFaces:
		choices := make([]string, len(refusal.Faces))
		for i, box := range refusal.Faces {
			choices[i] = fmt.Sprintf("%d is %d px wide at x %d, y %d", i+1, box[2], box[0], box[1])
		}
		return fmt.Errorf("%w; pick one with --face N, counting from the left (%s)", err, strings.Join(choices, "; "))
	case api.CodeNeedsForce:
		return fmt.Errorf("%w; if you are sure, add --force", err)
	}
	return err
}

// withSudoAdvice explains why the installed service's files are shut to this user.
func withSudoAdvice(err error) error {
	ofService := strings.Contains(err.Error(), configs.SystemData) || strings.Contains(err.Error(), filepath.Dir(configs.SystemFile))
	if errors.Is(err, fs.ErrPermission) && ofService && os.Getuid() != 0 && !strings.Contains(err.Error(), "sudo") {
		return fmt.Errorf("%w; run the command with sudo", err)
	}
	return err
}

// counted is "1 photo" or "2 photos".
func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
