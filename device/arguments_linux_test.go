package device

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestPasswordsLeaveTheProcessList(t *testing.T) {
	const arg = "--camera=rtsp://admin:hunter2@127.0.0.1/stream"
	cmd := exec.Command(os.Args[0], arg)
	cmd.Env = append(os.Environ(), "SHOW_COMMAND_LINE=1")
	out, err := cmd.Output()
	shown, kept, _ := strings.Cut(string(out), "\n")
	if err != nil || strings.Contains(shown, "hunter2") || !strings.Contains(shown, "127.0.0.1/stream") || kept != arg {
		t.Errorf("ps shows %q and the program sees %q (%v)", shown, kept, err)
	}
}
