package main

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"edged/internal/people"
	"edged/internal/picture"
	"edged/internal/testkit/binary"
	"edged/internal/testkit/footage"
	"edged/internal/testkit/testmodel"
)

// TestScripts types the commands in testdata/script at the built program.
func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

func runScripts(t *testing.T, dir string) {
	program := binary.Path(t)
	testmodel.Pack(t) // fetches the networks, so that no script sees that happen
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(program)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("XDG_CACHE_HOME", cache)
			env.Setenv("EDGED_CONFIG", os.DevNull)
			env.Setenv("EDGED_DATA", filepath.Join(env.WorkDir, "data"))
			env.Setenv("EDGED_CONSOLE_LISTEN", "off")
			env.Setenv("EDGED_RECOGNITION_PICTURE_CHECK", "off") // the scenes are made of photos
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"photo": photoCommand, "scene": sceneCommand, "await": awaitCommand},
	})
}

// photo FILE VIEW PERSON... saves built-in people side by side.
func photoCommand(ts *testscript.TestScript, _ bool, args []string) {
	canvas := picture.NewCanvas(max(1, len(args)-2)*people.Side, people.Side, color.Gray{Y: 128})
	for i, person := range args[2:] {
		canvas.Paste(image.Rect(i*people.Side, 0, (i+1)*people.Side, people.Side), people.Person(person).Picture(people.Shot(args[1])))
	}
	data, err := canvas.Picture().JPEG(92)
	ts.Check(err)
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o755))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o644))
}

// scene FOLDER PERSON... saves frames in which they come in turn.
func sceneCommand(ts *testscript.TestScript, _ bool, args []string) {
	var visitors []people.Person
	for _, person := range args[1:] {
		visitors = append(visitors, people.Person(person))
	}
	ts.Check(footage.Write(ts.MkAbs(args[0]), visitors...))
}

// await PATTERN FILE waits until a command in the background has written a match.
func awaitCommand(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[0])
	var text []byte
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if text, _ = os.ReadFile(ts.MkAbs(args[1])); pattern.Match(text) {
			return
		}
	}
	ts.Fatalf("%s never matched %s:\n%s", args[1], args[0], text)
}
