package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/cespare/xxhash/v2"
	"pgregory.net/rapid"
)

func smallPack() *Pack {
	p := &Pack{Trained: Trained{
		Format: Format, Version: 3,
		Matrices: map[string]Matrix{
			"half":   NewMatrix(2, 3, []float32{1, -2, 3, 0.5, 0, 6}, Float16),
			"single": NewMatrix(1, 2, []float32{math.Pi, 1e-30}, Float32),
		},
		Blobs: map[string][]byte{"settings": []byte(`{"a":1}`)},
	}}
	p.Networks = Networks{{"mesh.tflite", []byte("mesh")}, {"detector.tflite", []byte("detector")}}
	return p
}

func TestPackSurvivesEncoding(t *testing.T) {
	want := smallPack()
	got, err := Decode(want.Encode())
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v; want %+v", got, err, want)
	}
	if got.ID() != want.ID() || !bytes.Equal(got.Encode(), want.Encode()) {
		t.Error("the decoded pack has another ID or encoding")
	}
	trained, err := DecodeTrained(want.Trained.Encode())
	if err != nil || !reflect.DeepEqual(trained, want.Trained) {
		t.Errorf("trained part: got %+v, %v", trained, err)
	}
	if _, err := Decode(want.Trained.Encode()); !errors.Is(err, ErrNotAPack) {
		t.Errorf("a trained part without networks: got %v", err)
	}
}

func TestIDFollowsContent(t *testing.T) {
	seen := map[string]string{}
	for name, change := range map[string]func(*Pack){
		"nothing": func(*Pack) {},
		"version": func(p *Pack) { p.Version++ },
		"weights": func(p *Pack) { p.Networks[0].Content[0]++ },
		"blob":    func(p *Pack) { p.Blobs["settings"][5]++ },
		"value":   func(p *Pack) { p.Matrices["half"] = NewMatrix(2, 3, []float32{1, -2, 3, 0.5, 1, 6}, Float16) },
		"scale":   func(p *Pack) { p.Matrices["half"] = NewMatrix(2, 3, []float32{2, -4, 6, 1, 0, 12}, Float16) },
		"shape":   func(p *Pack) { p.Matrices["half"] = NewMatrix(3, 2, p.Matrices["half"].Floats(), Float16) },
	} {
		p := smallPack()
		change(p)
		if other, ok := seen[p.ID()]; ok {
			t.Errorf("changing %s and changing %s give one ID", name, other)
		}
		seen[p.ID()] = name
	}
}

func TestEveryCutAndFlippedByteIsRefused(t *testing.T) {
	file := smallPack().Encode()
	for i := range file {
		if _, err := Decode(file[:i]); err == nil {
			t.Fatalf("cut to %d bytes: accepted", i)
		}
		flipped := slices.Clone(file)
		flipped[i] ^= 1
		if _, err := Decode(flipped); err == nil {
			t.Fatalf("byte %d flipped: accepted", i)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	file := smallPack().Encode()
	newer := slices.Clone(file)
	newer[len(magic)] = Format + 1
	edited := func(change func(*contents)) []byte {
		c := smallPack().contents()
		change(&c)
		return c.encode()
	}
	const matrix = 2 // The networks' sections come first.
	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"empty":        {nil, ErrNotAPack},
		"web page":     {[]byte("<!doctype html>"), ErrNotAPack},
		"newer":        {newer, ErrNewerFormat},
		"padded":       {append(slices.Clone(file), 0), ErrDamaged},
		"wrong shape":  {edited(func(c *contents) { c.Sections[matrix].Rows++ }), ErrDamaged},
		"negative":     {edited(func(c *contents) { c.Sections[matrix].Rows, c.Sections[matrix].Cols = -2, -3 }), ErrDamaged},
		"twice":        {edited(func(c *contents) { c.Sections = append(c.Sections, c.Sections[matrix]) }), ErrDamaged},
		"unknown kind": {edited(func(c *contents) { c.Sections[matrix].Kind = "script" }), ErrDamaged},
	} {
		if _, err := Decode(c.file); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestOversizedFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.pack")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, MaxSize+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path); !errors.Is(err, ErrTooLarge) {
		t.Fatalf("got %v", err)
	}
}

func TestFloat16KeepsThreeDigitsAtAnyMagnitude(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		magnitude := powerOfTwo(rapid.IntRange(-80, 100).Draw(t, "exponent"))
		values := rapid.SliceOfN(rapid.Float32Range(1e-4, 1), 1, 40).Draw(t, "values")
		for i := range values {
			values[i] *= magnitude * float32(1-i%2*2)
		}
		for i, got := range NewMatrix(1, len(values), values, Float16).Floats() {
			if math.Abs(float64(got/values[i])-1) > 1.0/2048 {
				t.Fatalf("%g came back as %g", values[i], got)
			}
		}
	})
}

// inference refuses these values, so storage must not hide them.
func TestNaNAndInfinitySurvive(t *testing.T) {
	for _, precision := range []Precision{Float16, Float32} {
		got := NewMatrix(1, 3, []float32{float32(math.NaN()), float32(math.Inf(-1)), 2}, precision).Floats()
		if !math.IsNaN(float64(got[0])) || !math.IsInf(float64(got[1]), -1) || got[2] != 2 {
			t.Errorf("%d bits: got %v", precision, got)
		}
	}
}

// The fuzzer writes the index, and the test the header, whose checksum would stop every mutation.
func FuzzDecode(f *testing.F) {
	index, body, err := splitIndex(smallPack().Encode())
	if err != nil {
		f.Fatal(err)
	}
	f.Add(index, body)
	f.Fuzz(func(t *testing.T, index, body []byte) {
		_, _ = Decode(body)
		header := binary.LittleEndian.AppendUint32([]byte(magic+"\x02\x00\x00\x00"), uint32(len(index)))
		header = binary.LittleEndian.AppendUint64(header, xxhash.Sum64(index))
		p, err := Decode(slices.Concat(header, index, body))
		if err != nil {
			return
		}
		for name, m := range p.Matrices {
			if len(m.Floats()) != m.Rows*m.Cols {
				t.Errorf("matrix %q is not %d×%d", name, m.Rows, m.Cols)
			}
		}
		if again, err := Decode(p.Encode()); err != nil || again.ID() != p.ID() {
			t.Errorf("an accepted pack does not survive encoding: %v", err)
		}
	})
}

func BenchmarkFloats(b *testing.B) {
	values := make([]float32, 1<<20)
	for i := range values {
		values[i] = float32(math.Sin(float64(i)))
	}
	m := NewMatrix(1<<10, 1<<10, values, Float16)
	b.SetBytes(int64(len(m.data)))
	for b.Loop() {
		m.Floats()
	}
}
