package doctor

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"edged/internal/people"
	"edged/internal/photo"
	"edged/internal/picture"
	"edged/internal/testkit/binary"
	"edged/internal/testkit/mosquitto"
)

// home is a folder with settings, photos and data, in which the built program runs.
type home struct {
	t   *testing.T
	dir string
}

func newHome(t *testing.T, settings string) home {
	h := home{t, t.TempDir()}
	black, _ := picture.NewGrey(64, 48).JPEG(90)
	for name, content := range map[string][]byte{
		"edged.yaml": []byte("console: {listen: off}\n" + settings), "black.jpg": black,
		"front.jpg": people.Ada.JPEG(people.Front), "smiling.jpg": people.Ada.JPEG(people.Smiling),
	} {
		if err := os.WriteFile(filepath.Join(h.dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return h
}

func (h home) edged(args ...string) *exec.Cmd {
	cmd := exec.Command(binary.Path(h.t), append(args, "--config", "edged.yaml", "--data", "data")...)
	cmd.Dir = h.dir
	return cmd
}

// expect runs the doctor. Each wanted text is a check and its status, and after " ~ " a part of the detail.
func (h home) expect(healthy bool, wanted ...string) {
	h.t.Helper()
	out, err := h.edged("doctor", "--json", "--frames", "frames").Output()
	if (err == nil) != healthy || bytes.Contains(out, []byte("s3cret")) {
		h.t.Errorf("the doctor ended with %v after\n%s", err, out)
	}
	details := map[string]string{}
	for line := range bytes.Lines(out) {
		var f Finding
		if err := json.Unmarshal(line, &f); err != nil {
			h.t.Fatal(err)
		}
		details[fmt.Sprint(f.Check, " ", f.Status)] += f.Detail
	}
	for _, want := range wanted {
		if outcome, part, _ := strings.Cut(want, " ~ "); details[outcome] == "" || !strings.Contains(details[outcome], part) {
			h.t.Errorf("want %q in\n%s", want, out)
		}
	}
}

func TestAHealthyInstallationWithAndWithoutItsDaemon(t *testing.T) {
	h := newHome(t, fmt.Sprintf("cameras: [{name: a/b, source: smiling.jpg, fps: 2}]\nmqtt: {url: %q}\n", mosquitto.Start(t).URL))
	if out, err := h.edged("enroll", "Ada", "front.jpg").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	common := []string{"config ok", "pack ok", "gallery ok ~ 1 enrolled", "camera a/b ok ~ it sees Ada", "broker ok ~ came back", "pins ok"}
	h.expect(true, append(common, "daemon warning ~ systemctl start")...)
	frame, err := photo.Open(t.Context(), filepath.Join(h.dir, "frames", "edged-a%2Fb.jpg"))
	if err != nil || !hasGreenMark(frame) {
		t.Errorf("the frame shows no known face (%v)", err)
	}
	if h.edged("doctor", "--running").Run() == nil {
		t.Error("the health check passes without a daemon")
	}

	daemon := h.edged("run")
	if err := daemon.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = daemon.Process.Signal(syscall.SIGTERM); _ = daemon.Wait() }()
	for deadline := time.Now().Add(time.Minute); h.edged("doctor", "--running").Run() != nil; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the health check never passed")
		}
	}
	h.expect(true, append(common, "daemon ok")...)
}

func hasGreenMark(p *picture.Picture) bool {
	green, pixels := 0, p.RGBA().Pix
	for i := 0; i < len(pixels); i += 4 {
		if int(pixels[i+1]) > int(max(pixels[i], pixels[i+2]))+40 {
			green++
		}
	}
	return green > 300
}

func TestEveryFaultIsFoundInOneRun(t *testing.T) {
	h := newHome(t, fmt.Sprintf(`
cameras:
  - {name: usb, source: /dev/video-none}
  - {name: net, source: "http://me:s3cret@127.0.0.1:%d/"}
  - {name: dark, source: black.jpg}
mqtt: {url: "mqtt://me:s3cret@127.0.0.1:%[1]d"}
gpio: {status_led: {pin: GPIO999}}
`, mosquitto.FreePort(t)))
	h.expect(false, "gallery warning ~ edged enroll", "camera usb failed ~ no such camera", "camera net failed ~ check the address",
		"camera dark warning ~ lens cap", "broker failed", "pins failed")
	if _, err := os.Stat(filepath.Join(h.dir, "data")); err == nil {
		t.Error("the doctor made the data folder")
	}
}

func TestTheSettingThatRightsAViewIsSuggested(t *testing.T) {
	h := newHome(t, `cameras:
  - {name: over, source: upright.jpg, rotate: 180}
  - {name: side, source: side.jpg}
  - {name: squeezed, source: squeezed.jpg}
  - {name: mended, source: squeezed.jpg, aspect: "16:9"}
  - {name: empty, source: television.y4m}
`)
	portrait, side := people.Ada.Picture(people.Front), new(picture.Picture)
	wide := portrait.Scaled(image.Rect(-156, 0, 556, 400), 480, 270)
	wide.Turn(side, 1, false)
	files := map[string][]byte{"television.y4m": append([]byte("YUV4MPEG2 W352 H288 Cmono\nFRAME\n"), bytes.Repeat([]byte{128}, 352*288)...)}
	for name, p := range map[string]*picture.Picture{"upright.jpg": wide, "side.jpg": side, "squeezed.jpg": wide.Scaled(wide.Bounds(), 330, 270)} {
		files[name], _ = p.JPEG(90)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(h.dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	h.expect(true, "camera over warning ~ set rotate: 0", "camera side warning ~ set rotate: 270", "camera squeezed warning ~ set aspect: 16:9",
		"camera mended ok", "camera empty warning ~ 16:9, or 4:3")
}

func TestBadSettingsAndABadPack(t *testing.T) {
	newHome(t, "camras: []").expect(false, "config failed ~ camras")
	newHome(t, "pack: front.jpg\ncameras: [{source: front.jpg}]").expect(false, "pack failed", "camera camera ok ~ it sends pictures")
}

func TestDiskAdvice(t *testing.T) {
	for _, c := range []struct {
		free    uint64
		writing error
		status  Status
		advice  string
	}{
		{1 << 30, nil, OK, "1.0 GB"},
		{100 << 20, nil, Warning, "update"},
		{1 << 20, nil, Failed, "make room"},
		{1 << 30, fs.ErrPermission, Failed, "sudo"},
		{1 << 30, syscall.EROFS, Failed, "read-only"},
	} {
		var got Finding
		(&examination{report: func(f Finding) { got = f }}).noteDisk(c.free, c.writing)
		if got.Status != c.status || !strings.Contains(got.Detail, c.advice) {
			t.Errorf("%+v gives %+v", c, got)
		}
	}
}
