package photo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"edged/internal/jpegscan"
	"edged/internal/people"
	"edged/internal/picture"
)

func TestMain(m *testing.M) {
	ServeAsChild()
	os.Exit(m.Run())
}

// portrait has no symmetry and unequal sides, so that every wrong turn shows.
func portrait() *picture.Picture {
	return people.Ada.Picture(people.Left).Crop(image.Rect(40, 0, 360, 400))
}

func photoAsPNG(t testing.TB, p *picture.Picture) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, p.Image()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func photoAsJPEG(t testing.TB, p *picture.Picture) []byte {
	t.Helper()
	file, err := p.JPEG(90)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func pngChunk(kind string, data []byte) []byte {
	body := append([]byte(kind), data...)
	return binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), body...), crc32.ChecksumIEEE(body))
}

// pngClaiming is a small file whose header claims side×side pixels of 8 bytes.
func pngClaiming(t testing.TB, side uint32) []byte {
	t.Helper()
	file := photoAsPNG(t, portrait())
	header := append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, side), side), 16, 6, 0, 0, 0)
	return slices.Concat(file[:8], pngChunk("IHDR", header), file[33:])
}

func exifTurning(orientation byte) []byte {
	return slices.Concat([]byte("MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"), []byte{orientation}, make([]byte, 6))
}

func withSegment(file []byte, content []byte) []byte {
	return slices.Concat(file[:2], binary.BigEndian.AppendUint16([]byte{0xff, 0xe1}, uint16(len(content)+2)), content, file[2:])
}

func wantPortrait(t *testing.T, file []byte) {
	t.Helper()
	got, err := Decode(t.Context(), bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	if got.Bounds() != portrait().Bounds() || got.Reduction != 1 {
		t.Fatalf("it is %v, reduced by %d", got.Bounds(), got.Reduction)
	}
	coarse := func(p *picture.Picture) []uint8 { return picture.FromImage(p.RGBA()).Fit(20).RGBA().Pix }
	a, b := coarse(got), coarse(portrait())
	if miss := picture.Difference(a, a, b); miss > 4 {
		t.Errorf("it is off by %d levels", miss)
	}
}

func TestPhotosOfEveryFormatLookTheSame(t *testing.T) {
	for _, command := range []string{
		"convert in.png -interlace JPEG progressive.jpg",
		"convert in.png -sampling-factor 2x2,2x1,1x1 layout.jpg",
		"convert in.png -colorspace CMYK cmyk.jpg",
		"convert in.png -depth 16 -interlace PNG deep.png",
		"convert in.png lossy.webp",
		"convert in.png -define webp:lossless=true lossless.webp",
		"convert in.png -rotate -90 -orient right-top -compress lzw turned.tiff",
		"convert in.png out.bmp",
		"convert in.png out.gif",
		"convert in.png out.ppm",
	} {
		words := strings.Fields(command)
		name := words[len(words)-1]
		t.Run(name, func(t *testing.T) {
			tool := exec.CommandContext(t.Context(), words[0], words[1:]...)
			tool.Dir = t.TempDir()
			if err := os.WriteFile(filepath.Join(tool.Dir, "in.png"), photoAsPNG(t, portrait()), 0o600); err != nil {
				t.Fatal(err)
			}
			if out, err := tool.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			file, err := os.ReadFile(filepath.Join(tool.Dir, name))
			if err != nil {
				t.Fatal(err)
			}
			wantPortrait(t, file)
		})
	}
}

func TestANetpbmPhotoMayBeginWithAnyLevel(t *testing.T) {
	for _, header := range []string{"P5\n3 1\n255\n", "P5\r\n# 2 words\r\n3 1\r\n255\r\n", "P6 1 1 255\n"} {
		for level := range 256 {
			p, err := decodePhoto(append([]byte(header), byte(level), byte(level), 200))
			if err != nil {
				t.Fatalf("%q, then %d: %v", header, level, err)
			}
			if first, last := int(p.Planes[0].Pix[0]), p.Planes[2].Pix[p.W-1]; first < level || first > level+2 || last != 200 {
				t.Errorf("%q, then %d: it runs from %d to %d", header, level, first, last)
			}
		}
	}
}

// The file is portrait(), saved by `heif-enc -q 100`. Like a phone's, it is over 32 kB.
func TestAHEICLooksTheSame(t *testing.T) {
	file, err := os.ReadFile("testdata/portrait.heic")
	if err != nil {
		t.Fatal(err)
	}
	wantPortrait(t, file)
}

func TestAHEICThatCannotBeDecodedGetsOneSentence(t *testing.T) {
	file, err := os.ReadFile("testdata/deep-grey.heic") // portrait() in grey, saved by `heif-enc -b 10`
	if err != nil {
		t.Fatal(err)
	}
	_, err = Decode(t.Context(), bytes.NewReader(file))
	if !errors.Is(err, ErrNotPhoto) || !strings.Contains(err.Error(), "(unsupported: a grey HEIC of 10 bits)") {
		t.Errorf("got %v", err)
	}
}

func TestPhotosComeOutUpright(t *testing.T) {
	// How a camera stores the portrait for each EXIF orientation.
	for orientation, stored := range map[byte]struct {
		quarters int
		mirror   bool
	}{1: {}, 2: {0, true}, 3: {2, false}, 4: {2, true}, 5: {1, true}, 6: {3, false}, 7: {3, true}, 8: {1, false}, 99: {}} {
		var turned picture.Picture
		portrait().Turn(&turned, stored.quarters, stored.mirror)
		file := withSegment(photoAsJPEG(t, &turned), append([]byte("Exif\x00\x00"), exifTurning(orientation)...))
		wantPortrait(t, withSegment(file, []byte("http://ns.adobe.com/xap/1.0/\x00<x/>")))
		file = photoAsPNG(t, &turned)
		wantPortrait(t, slices.Concat(file[:33], pngChunk("eXIf", exifTurning(orientation)), file[33:]))
	}
}

func TestAWebPComesOutUpright(t *testing.T) {
	var turned picture.Picture
	portrait().Turn(&turned, 2, false)
	tool := exec.CommandContext(t.Context(), "convert", "png:-", "webp:-")
	tool.Stdin = bytes.NewReader(photoAsPNG(t, &turned))
	plain, err := tool.Output()
	if err != nil {
		t.Fatal(err)
	}
	chunk := func(kind string, data ...[]byte) []byte {
		body := slices.Concat(data...)
		return append(binary.LittleEndian.AppendUint32([]byte(kind), uint32(len(body))), body...)
	}
	const hasEXIF320x400 = "\x08\x00\x00\x00\x3f\x01\x00\x8f\x01\x00"
	for _, marker := range []string{"", "Exif\x00\x00"} {
		wantPortrait(t, chunk("RIFF", []byte("WEBP"), chunk("VP8X", []byte(hasEXIF320x400)), plain[12:], chunk("EXIF", []byte(marker), exifTurning(3))))
	}
}

func TestHarmlessFlawsInAJPEGAreForgiven(t *testing.T) {
	file := photoAsJPEG(t, portrait())
	for name, flawed := range map[string][]byte{
		"no end marker":              file[:len(file)-2],
		"no Huffman tables":          bytes.Replace(file, jpegscan.StandardTables(), nil, 1),
		"broken EXIF":                withSegment(file, []byte("Exif\x00\x00MM\x00*\xff\xff\xff\xff")),
		"a video, and no end marker": slices.Concat(file[:len(file)-2], []byte("\x00\x00\x00\x18ftypmp42\xff\x4d\xff\xc4\x00\x01\xff\xda")),
		"a scan that ends early":     slices.Concat(file[:len(file)-12], []byte{0xff, 0xd9}),
		"a video after it":           slices.Concat(file, make([]byte, 2*lightBytes)),
	} {
		t.Run(name, func(t *testing.T) { wantPortrait(t, flawed) })
	}
}

func TestAHugePhotoComesBackShrunk(t *testing.T) {
	p, err := Decode(t.Context(), bytes.NewReader(photoAsJPEG(t, picture.NewGrey(4401, 3000))))
	if err != nil {
		t.Fatal(err)
	}
	if p.W != 2200 || p.H != 1500 || p.Reduction != 2 {
		t.Errorf("%d×%d, reduced by %d", p.W, p.H, p.Reduction)
	}
}

type endlessZeros struct{}

func (endlessZeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestBadPhotosAreRefusedWithTheCause(t *testing.T) {
	file, dropped := photoAsJPEG(t, portrait()), errors.New("the line dropped")
	for _, bad := range []struct {
		file   io.Reader
		reason error
		says   string
	}{
		{strings.NewReader(""), ErrNotPhoto, "empty"},
		{strings.NewReader("<html>404</html>"), ErrNotPhoto, "web page"},
		{strings.NewReader("%PDF-1.7"), ErrNotPhoto, "pdf"},
		{bytes.NewReader(file[:len(file)/2]), ErrDamaged, "cut short"},
		{strings.NewReader("\x00\x00\x00\x18ftypheic\x00\x00\x00\x00mif1heic"), ErrDamaged, "cut short"},
		{bytes.NewReader(pngClaiming(t, 60000)), ErrTooLarge, "60000×60000"},
		{endlessZeros{}, ErrTooLarge, "100 MB"},
		{io.MultiReader(io.LimitReader(endlessZeros{}, 2*lightBytes), iotest.ErrReader(dropped)), dropped, "dropped"},
	} {
		if _, err := Decode(t.Context(), bad.file); !errors.Is(err, bad.reason) || !strings.Contains(err.Error(), bad.says) {
			t.Errorf("got %q, want %q with %q", err, bad.reason, bad.says)
		}
	}
}

func TestAPhotoThatNeedsTooMuchMemoryIsRefused(t *testing.T) {
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	if err := encoder.Encode(&file, image.NewGray16(image.Rect(0, 0, 4500, 4500))); err != nil {
		t.Fatal(err)
	}
	if _, err := decodeInChild(t.Context(), &file, 32<<20); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "32 MB") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyCheapPhotosAreDecodedInThisProcess(t *testing.T) {
	file := photoAsJPEG(t, portrait())
	if !isLight(file) || !isLight(pngClaiming(t, 1000)) {
		t.Error("a small photo is not light")
	}
	if isLight(pngClaiming(t, 2000)) || isLight(append(file, bytes.Repeat([]byte{0xff, 0xda}, 100)...)) {
		t.Error("a large photo, or one with endless scans, is light")
	}
}

func TestPhotosCanBeDecodedAtOnce(t *testing.T) {
	var decoders sync.WaitGroup
	for i := range 8 {
		file := slices.Concat(photoAsJPEG(t, portrait()), make([]byte, i%2*lightBytes))
		decoders.Go(func() {
			if _, err := Decode(t.Context(), bytes.NewReader(file)); err != nil {
				t.Error(err)
			}
		})
	}
	decoders.Wait()
}

func TestListPhotosSkipsWhatSystemsLeaveBehind(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"Zoë B.HEIC", "a.JPEG", ".DS_Store", "._a.JPEG", "Thumbs.db", "IMG_1.AAE", "album.jpg/b.png"} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	got, err := List(dir)
	if want := []string{filepath.Join(dir, "Zoë B.HEIC"), filepath.Join(dir, "a.JPEG")}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

// Light photos are decoded inside the daemon, so none may crash or hang it.
func FuzzLightPhoto(f *testing.F) {
	small := portrait().Fit(24)
	f.Add(withSegment(photoAsJPEG(f, small), append([]byte("Exif\x00\x00"), exifTurning(6)...)))
	file := photoAsPNG(f, small)
	f.Add(slices.Concat(file[:33], pngChunk("eXIf", exifTurning(5)), file[33:]))
	f.Fuzz(func(t *testing.T, file []byte) {
		if !isLight(file) {
			return
		}
		if p, err := Decode(t.Context(), bytes.NewReader(file)); err == nil && p.Fit(8).Bounds().Empty() {
			t.Error("no pixels and no error")
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	file := people.Ada.JPEG(people.Front)
	for b.Loop() {
		if _, err := Decode(b.Context(), bytes.NewReader(file)); err != nil {
			b.Fatal(err)
		}
	}
}
