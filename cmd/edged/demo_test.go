package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"edged/internal/event"
	"edged/internal/photo"
	"edged/internal/testkit/binary"
)

// demoCommand runs in a folder that is also its place for scratch files.
func demoCommand(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), binary.Path(t), append([]string{"demo", "--json"}, args...)...)
	command.Dir = t.TempDir()
	command.Env = append(os.Environ(), "TMPDIR="+command.Dir, "EDGED_DATA="+filepath.Join(command.Dir, "owner"))
	return command
}

func TestDemoNamesResidentsAndFlagsTheStranger(t *testing.T) {
	command := demoCommand(t)
	var log bytes.Buffer
	command.Stderr = &log
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &log)
	}
	var got []string
	for line := range bytes.Lines(out) {
		var e event.Event
		if err := json.Unmarshal(line, &e); err != nil {
			t.Fatal(err)
		}
		got = append(got, string(e.Type)+" "+e.Name)
	}
	if want := []string{"known Ada", "known Ben", "unknown ", "known Cleo"}; !slices.Equal(got, want) {
		t.Errorf("the events are %q, want %q", got, want)
	}
	if left, err := os.ReadDir(command.Dir); err != nil || len(left) != 1 {
		t.Errorf("it left %v (%v), want only the sheet", left, err)
	}
	if _, err := photo.Open(t.Context(), filepath.Join(command.Dir, "edged-demo.jpg")); err != nil {
		t.Error(err)
	}
}

func TestDemoServesTheConsoleUntilInterrupted(t *testing.T) {
	command := demoCommand(t, "--serve")
	output, err := command.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	command.Stderr = command.Stdout
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	link, named := "", false
	for lines := bufio.NewScanner(output); (link == "" || !named) && lines.Scan(); {
		if rest, ok := strings.CutPrefix(lines.Text(), "Open the console: "); ok {
			link = rest
		}
		named = named || strings.Contains(lines.Text(), `"event_type":"known"`)
	}
	address, token, _ := strings.Cut(link, "#token=")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+"api/people/Cleo", nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	page, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer page.Body.Close()
	if page.StatusCode != http.StatusOK {
		t.Errorf("the console answers %s", page.Status)
	}
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := command.Wait(); err != nil {
		t.Error(err)
	}
	if left, err := os.ReadDir(command.Dir); err != nil || len(left) != 0 {
		t.Errorf("it left %v (%v)", left, err)
	}
}
