package capture

import (
	"bytes"
	"errors"
	"fmt"
	"image/color"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"edged/configs"
	"edged/internal/picture"
)

func at(source string) configs.Camera { return configs.Camera{Source: configs.URL(source)} }

func TestVideoFilesGiveEveryFrameInItsColours(t *testing.T) {
	for name, options := range map[string][]string{
		"420.y4m":           {"-pix_fmt", "yuv420p"},
		"422.Y4M":           {"-pix_fmt", "yuv422p"},
		"full 444.y4m":      {"-pix_fmt", "yuvj444p"},
		"-odd: it's #1.mp4": {"-pix_fmt", "yuv420p"},
		"ten bits.mkv":      {"-pix_fmt", "yuv420p10le", "-c:v", "ffv1"},
		"mjpeg.avi":         {"-c:v", "mjpeg", "-q:v", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			frames := 0
			mustWork(t, replayAll(t, at(encoded(t, name, orangeSource+"s=66x38:r=20:d=0.35", options...)), func(f picture.Frame) {
				if f.Index != frames || f.At != time.Duration(frames)*50*time.Millisecond || f.Picture.W != 66 || f.Picture.H != 38 {
					t.Errorf("frame %d is number %d at %v, %v", frames, f.Index, f.At, f.Picture.Bounds())
				}
				expectColour(t, f.Picture, 65, 37, orange())
				frames++
			}))
			if frames != 7 {
				t.Errorf("got %d frames of 7", frames)
			}
		})
	}
}

func TestVideoIsShownAsAPlayerWouldShowIt(t *testing.T) {
	for want, path := range map[string]string{
		"4 of 64×32":    encoded(t, "wide pixels.mp4", "color=s=32x32:r=10:d=0.4,setsar=2"),
		"4 of 16×32":    encoded(t, "narrow pixels.y4m", "color=s=32x32:r=10:d=0.4,setsar=1/2"),
		"1 of 1024×576": encoded(t, "flagged.mp4", "color=s=704x576:r=10:d=0.1,setdar=16/9"),
		"1 of 896×576":  encoded(t, "unflagged.mp4", "color=s=704x576:r=10:d=0.1"),
		"1 of 1280×720": encoded(t, "half width.mp4", "color=s=640x720:r=10:d=0.1"),
		"1 of 720×480":  encoded(t, "photo.png", "color=s=720x480:r=10:d=0.1"),
		"3 of 32×32":    encoded(t, "uneven rate.mkv", "color=s=32x32:r=10:d=1,select='eq(n,0)+eq(n,1)+eq(n,9)'", "-fps_mode", "vfr"),
	} {
		var got string
		mustWork(t, replayAll(t, at(path), func(f picture.Frame) { got = fmt.Sprintf("%d of %d×%d", f.Index+1, f.Picture.W, f.Picture.H) }))
		if got != want {
			t.Errorf("%s: got %s, want %s", filepath.Base(path), got, want)
		}
	}
}

func TestTheAspectSettingComesFirstAndBeforeRotation(t *testing.T) {
	settings := at(encoded(t, "a.y4m", orangeSource+"s=36x36:r=10:d=3,setsar=3", "-pix_fmt", "yuv420p"))
	settings.Aspect, settings.Rotate = "16:9", 90
	s, err := Open(t.Context(), settings)
	mustWork(t, err)
	defer s.Close()
	var f picture.Frame
	if n := testing.AllocsPerRun(20, func() { f, err = s.Read() }); n != 0 || err != nil || f.Picture.W != 36 || f.Picture.H != 64 {
		t.Fatalf("got %v with %v allocations (%v)", f.Picture.Bounds(), n, err)
	}
	expectColour(t, f.Picture, 35, 63, orange())
}

func TestACutVideoPlaysAndThenFails(t *testing.T) {
	for name, options := range map[string][]string{
		"a.mp4": {"-movflags", "faststart"}, "parts.mp4": {"-movflags", "frag_keyframe+empty_moov", "-g", "10"},
		"a.mkv": nil, "a.avi": nil, "a.h264": nil, "a.mjpeg": nil, "a.flv": {"-c:v", "libx264"}, "a.ts": {"-c:v", "libx264"},
	} {
		path := encoded(t, name, "testsrc2=s=96x64:r=10:d=3", options...)
		mustWork(t, replayAll(t, at(path), func(picture.Frame) {}))
		info, err := os.Stat(path)
		mustWork(t, errors.Join(err, os.Truncate(path, info.Size()*7/10|1)))
		frames := 0
		if err := replayAll(t, at(path), func(picture.Frame) { frames++ }); !errors.Is(err, errCutVideo) || frames < 10 {
			t.Errorf("%s: %d frames, then %v", name, frames, err)
		}
	}
}

func TestARecordingMayBeginBetweenKeyFrames(t *testing.T) {
	stream, err := os.ReadFile(encoded(t, "a.ts", "testsrc2=s=96x64:r=10:d=3", "-c:v", "libx264", "-g", "10"))
	mustWork(t, err)
	mustWork(t, replayAll(t, at(saved(t, t.TempDir(), "late.ts", stream[188*20:])), func(picture.Frame) {}))
}

func TestRotationIsClockwise(t *testing.T) {
	path := saved(t, t.TempDir(), "a.y4m", []byte("YUV4MPEG2 W3 H2 Cmono\nFRAME\nabcdef"))
	for degrees, want := range map[int]string{0: "abcdef", 90: "daebfc", 180: "fedcba", 270: "cfbead"} {
		var got string
		mustWork(t, replayAll(t, configs.Camera{Source: configs.URL(path), Rotate: degrees}, func(f picture.Frame) {
			got = string(f.Picture.Planes[0].Pix[:6])
		}))
		if got != want {
			t.Errorf("%d° gives %s, want %s", degrees, got, want)
		}
	}
}

func TestAFolderPlaysInTheOrderOfItsNumbers(t *testing.T) {
	dir := t.TempDir()
	for name, width := range map[string]int{"frame1.jpg": 8, "frame02.JPG": 16, "Frame10.jpeg": 24} {
		saved(t, dir, name, flatJPEG(width, 8, color.White))
	}
	for _, litter := range []string{".DS_Store", "._frame1.jpg", "Thumbs.db"} {
		saved(t, dir, litter, []byte("litter"))
	}
	for source, want := range map[string][]string{dir: {"8@0s", "16@100ms", "24@200ms"}, filepath.Join(dir, "frame02.JPG"): {"16@0s"}} {
		var got []string
		mustWork(t, replayAll(t, at(source), func(f picture.Frame) { got = append(got, fmt.Sprint(f.Picture.W, "@", f.At)) }))
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestABadReplayNamesTheCause(t *testing.T) {
	dir := t.TempDir()
	file := func(name, content string) string { return saved(t, dir, name, []byte(content)) }
	for source, want := range map[string]string{
		filepath.Join(dir, "missing.mp4"): "does not exist",
		t.TempDir():                       "holds no images",
		filepath.Dir(saved(t, t.TempDir(), "bad.jpg", []byte("text"))): "bad.jpg: not a photo",
		file("text.mp4", "hello"):                                      "ffmpeg: ",
		encoded(t, "sound.wav", "sine=d=0.1"):                          "ffmpeg: ",
		file("empty.y4m", ""):                                          "no video",
		file("text.y4m", "hello\n"):                                    "Y4M header",
		file("bare.y4m", "YUV4MPEG2 W2 H2\n"):                          "no frame",
		file("huge.y4m", "YUV4MPEG2 W8000 H8000\n"):                    "16 megapixels",
		file("deep.y4m", "YUV4MPEG2 W2 H2 C420p10\n"):                  "-pix_fmt yuv420p",
		file("cut.y4m", "YUV4MPEG2 W2 H2\nFRAME\n123456FRAME\n"):       "frame 1: the frame is cut short",
		file("slip.y4m", "YUV4MPEG2 W2 H2\nFRAME\n1234567FRAME\n"):     "damaged",
	} {
		if err := replayAll(t, at(source), func(picture.Frame) {}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", filepath.Base(source), err, want)
		}
	}
	t.Setenv("PATH", "")
	if err := replayAll(t, at(filepath.Join(dir, "text.mp4")), nil); err == nil || !strings.Contains(err.Error(), "apt install ffmpeg") {
		t.Errorf("without ffmpeg: %v", err)
	}
}

func TestSourcesAreToldApartAndKeepTheirSecrets(t *testing.T) {
	for source, want := range map[string]string{
		"clip.mp4":                              "replay clip.mp4",
		"12:30 porch":                           "replay 12:30 porch",
		" /dev/video9 ":                         "live /dev/video9",
		"RPiCam:1":                              "live RPiCam:1",
		"RTSP://me:s3cret@cam:554/s3cret":       "live rtsp://cam:554",
		"rtsp://me:s3cret@s3cret@cam/":          "live rtsp://cam",
		"http://cam/snap?pwd=s3cret":            "live http://cam",
		"rtsp://me:s3cret#1@cam/":               "malformed",
		"rtsp://me:12/s3cret@cam/":              "malformed",
		"rtsp://me:a@s3cret/b@cam/":             "malformed",
		"rtsp://me:s3cret%^[@cam/":              "live rtsp://cam",
		"rtsp://cam/live@s3cret":                "live rtsp://cam",
		"rtsp://me:s3cret@10.0.0.2:554/live@1":  "live rtsp://10.0.0.2:554",
		"http://cam:81/snap?pwd=a@s3cret":       "live http://cam:81",
		"rtsp://cam/s3cret\nfile '/etc/passwd'": "malformed",
		"rtsp:/me:s3cret@cam/":                  "malformed",
		"rstp://me:s3cret@cam/":                 "no known kind",
		"me:s3cret@cam/stream":                  "no known kind",
		"rpicam:front":                          "rpicam:1",
		"":                                      "no source",
	} {
		a, err := parseAddress(source)
		got := fmt.Sprint(err)
		if err == nil {
			got = map[bool]string{true: "replay ", false: "live "}[IsReplay(source)] + a.String()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func blankY4M(w, h, frames int) []byte {
	frame := append([]byte("FRAME\n"), make([]byte, w*h*3/2)...)
	return append(fmt.Appendf(nil, "YUV4MPEG2 W%d H%d F10:1\n", w, h), bytes.Repeat(frame, frames)...)
}

func TestRawFramesAllocateNothing(t *testing.T) {
	s, err := Open(t.Context(), configs.Camera{Source: configs.URL(saved(t, t.TempDir(), "a.y4m", blankY4M(64, 48, 30))), Rotate: 90})
	mustWork(t, err)
	defer s.Close()
	if n := testing.AllocsPerRun(20, func() { _, err = s.Read() }); n != 0 || err != nil {
		t.Errorf("a Y4M frame takes %v allocations (%v)", n, err)
	}
	for _, format := range []pixelFormat{formatPlanar, formatGrey, formatNV12, formatYUYV} {
		p := packet{layout: layout{format: format, w: 64, h: 48, stride: 160, shiftX: 1, shiftY: 1, encoding: picture.YCbCrLimited}}
		p.data = make([]byte, p.size())
		var d decoder
		if n := testing.AllocsPerRun(5, func() { _, err = d.decode(t.Context(), &p) }); n != 0 || err != nil {
			t.Errorf("format %d takes %v allocations (%v)", format, n, err)
		}
	}
}

func FuzzY4M(f *testing.F) {
	f.Add(blankY4M(4, 2, 2))
	f.Add([]byte("YUV4MPEG2 W3 H1 F0:0 C422 XCOLORRANGE=FULL\nFRAME Ip\n1234567"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		y, err := newY4M(io.NopCloser(bytes.NewReader(stream)))
		var p packet
		for err == nil {
			if err = y.next(&p); err == nil {
				pic, err := (&decoder{rotate: 90}).decode(t.Context(), &p)
				mustWork(t, err)
				if pic.RGBA().Rect.Dy() != p.w || streamTime(1, y.rate()) <= 0 {
					t.Fatalf("got %v at %v frames a second", pic.Bounds(), y.rate())
				}
			}
		}
	})
}

// BenchmarkY4MMinute reads a minute of 768×432 at 10 frames a second.
func BenchmarkY4MMinute(b *testing.B) {
	path := saved(b, b.TempDir(), "a.y4m", blankY4M(768, 432, 600))
	info, err := os.Stat(path)
	mustWork(b, err)
	b.SetBytes(info.Size())
	for b.Loop() {
		mustWork(b, replayAll(b, at(path), func(picture.Frame) {}))
	}
}
