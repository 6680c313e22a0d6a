package jpegscan

import (
	"bytes"
	"image"
	"image/jpeg"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"edged/internal/people"
)

// viaLibjpeg runs one of libjpeg's programs.
func viaLibjpeg(t testing.TB, file []byte, command string) []byte {
	t.Helper()
	words := strings.Fields(command)
	tool := exec.CommandContext(t.Context(), words[0], words[1:]...)
	tool.Stdin = bytes.NewReader(file)
	out, err := tool.Output()
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	return out
}

// portrait's sides are no multiples of a unit.
func portrait(t testing.TB, options string) []byte {
	return viaLibjpeg(t, viaLibjpeg(t, people.Ada.JPEG(people.Left), "jpegtran -crop 203x149+96+112"), "jpegtran "+options)
}

func mended(t *testing.T, file []byte) image.Image {
	t.Helper()
	plain, ok := Mend(file)
	if !ok {
		t.Fatal("refused")
	}
	img, err := jpeg.Decode(bytes.NewReader(plain))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func differentRows(a, b image.Image) (rows int) {
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			if !reflect.DeepEqual(a.At(x, y), b.At(x, y)) {
				rows++
				break
			}
		}
	}
	return rows
}

func TestMendingChangesNoPixel(t *testing.T) {
	pixels := viaLibjpeg(t, portrait(t, ""), "djpeg")
	for _, layout := range []string{"-sample 2x2", "-sample 2x1", "-sample 1x1 -quality 100", "-grayscale", "-rgb", "-quality 3"} {
		plain := viaLibjpeg(t, pixels, "cjpeg "+layout)
		want, err := jpeg.Decode(bytes.NewReader(plain))
		if err != nil {
			t.Fatal(err)
		}
		for _, coding := range []string{"-optimize", "-restart 3B", "-progressive", "-progressive -restart 1", "-progressive -restart 5B"} {
			if rows := differentRows(want, mended(t, viaLibjpeg(t, plain, "jpegtran "+coding))); rows > 0 {
				t.Errorf("%s %s: %d rows differ", layout, coding, rows)
			}
		}
	}
}

func TestDamageStaysBetweenItsRestarts(t *testing.T) {
	file := portrait(t, "-restart 1")
	second, third := bytes.Index(file, []byte{0xFF, 0xD2}), bytes.Index(file, []byte{0xFF, 0xD3})
	for name, damaged := range map[string][]byte{
		"lost bytes":     slices.Concat(file[:third-40], file[third:]),
		"a lost restart": slices.Concat(file[:second], file[third:]),
	} {
		if rows := differentRows(mended(t, file), mended(t, damaged)); rows == 0 || rows > 16 {
			t.Errorf("%s: %d rows differ", name, rows)
		}
	}
}

func TestAFileCutInACopyIsRefused(t *testing.T) {
	for _, options := range []string{"", "-restart 1", "-progressive"} {
		file := portrait(t, options)
		for length := 0; length < len(file)*3/4; length += 13 {
			if _, ok := Mend(file[:length]); ok {
				t.Errorf("%q: %d bytes of %d were taken", options, length, len(file))
			}
		}
	}
}

func TestWhatIsMendedDecodes(t *testing.T) {
	files := [][]byte{portrait(t, ""), portrait(t, "-progressive -restart 1")}
	rapid.Check(t, func(t *rapid.T) {
		file := slices.Clone(rapid.SampledFrom(files).Draw(t, "file"))
		scan := bytes.Index(file, []byte{0xFF, markerScan})
		for range 3 {
			file[rapid.IntRange(scan, len(file)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		}
		if plain, ok := Mend(file); ok {
			if _, err := jpeg.Decode(bytes.NewReader(plain)); err != nil {
				t.Fatal(err)
			}
		}
	})
}
