package capture

import (
	"bufio"
	"bytes"
	"errors"
	"image/color"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"edged/internal/jpegscan"

	"pgregory.net/rapid"
)

func scanAll(stream io.Reader) (frames [][]byte, err error) {
	s := jpegScanner{r: bufio.NewReaderSize(stream, 16)}
	for {
		frame, err := s.next(nil)
		if err != nil {
			return frames, err
		}
		frames = append(frames, frame)
	}
}

func TestFramesAreFoundWhateverLiesBetweenThem(t *testing.T) {
	plain, thumbnail := flatJPEG(40, 24, orange()), flatJPEG(8, 8, color.White)
	length := len(thumbnail) + 2
	withThumbnail := slices.Concat(plain[:2], []byte{0xFF, 0xE1, byte(length >> 8), byte(length)}, thumbnail, plain[2:])
	withFill := slices.Concat(plain[:len(plain)-2], []byte{0xFF, 0xFF}, plain[len(plain)-2:])
	gaps := []string{"", "\r\n--frame\r\nContent-Length: 7\r\n\r\n", "--wrong\n\n", "\x00\x00\xff\xff", "\xff\xd9\xff"}
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.SampledFrom([][]byte{plain, withThumbnail, withFill}), 0, 4).Draw(t, "frames")
		var stream []byte
		for _, frame := range want {
			stream = slices.Concat(stream, []byte(rapid.SampledFrom(gaps).Draw(t, "gap")), frame)
		}
		got, err := scanAll(iotest.HalfReader(bytes.NewReader(stream)))
		if !errors.Is(err, io.EOF) || !slices.EqualFunc(got, want, bytes.Equal) {
			t.Fatalf("got %d frames of %d, then %v", len(got), len(want), err)
		}
	})
}

func TestACutFrameDoesNotTakeTheNextWithIt(t *testing.T) {
	whole := flatJPEG(64, 64, orange())
	got, _ := scanAll(bytes.NewReader(slices.Concat(whole[:len(whole)-20], whole)))
	if len(got) != 2 || !bytes.Equal(got[1], whole) {
		t.Fatalf("got %d frames", len(got))
	}
	if _, err := decodeFrameImage(t.Context(), got[0]); err == nil {
		t.Error("the cut frame was decoded")
	}
}

func TestAnEndlessFrameOrGapIsRefused(t *testing.T) {
	for start, want := range map[string]error{"": errNoJPEG, "\xff\xd8": errLargeJPEG} {
		s := jpegScanner{r: bufio.NewReader(strings.NewReader(start + strings.Repeat("x", maxJPEGBytes+1<<20)))}
		if _, err := s.next(nil); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestFramesWithoutHuffmanTablesDecode(t *testing.T) {
	whole := flatJPEG(16, 16, orange())
	bare := bytes.Replace(whole, jpegscan.StandardTables(), nil, 1)
	if len(bare) == len(whole) {
		t.Fatal("the frame kept its tables")
	}
	p, err := decodeFrameImage(t.Context(), bare)
	mustWork(t, err)
	expectColour(t, p, 8, 8, orange())
}

func FuzzMJPEG(f *testing.F) {
	f.Add(slices.Concat([]byte("--a\r\n\r\n"), flatJPEG(8, 8, orange()), []byte("\xff\xd8\xff\xe1\x00\x00\xff\xd9")))
	f.Fuzz(func(t *testing.T, stream []byte) {
		frames, _ := scanAll(bytes.NewReader(stream))
		for _, frame := range frames {
			if !bytes.Contains(stream, frame) {
				t.Fatalf("%x is not in the stream", frame)
			}
			if p, err := decodeFrameImage(t.Context(), frame); err == nil {
				p.Fit(8)
			}
		}
	})
}
