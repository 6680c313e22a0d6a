// Package photo reads stills as cameras, phones and editors save them.
package photo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kovidgoyal/imaging/jpeg"

	"edged/internal/picture"
)

// The limits on a photo. They leave room for a 64-megapixel phone.
const (
	MaxBytes  = 100 << 20
	MaxPixels = 65_000_000
)

// Why a photo is refused. The errors of [Decode] wrap one of these, or the reader's error.
var (
	ErrNotPhoto = errors.New("not a photo that edged can read")
	ErrDamaged  = errors.New("the photo is damaged")
	ErrTooLarge = errors.New("the photo is too large")
)

// A light photo is a JPEG or PNG within these bounds, which cap its decoder's memory and time.
const (
	lightBytes  = 4 << 20
	lightPixels = 1920 * 1200
	lightScans  = 64
	lightMemory = 64 << 20 // a progressive CMYK JPEG takes 27 bytes a pixel
)

// Open is [Decode] for a file. Its errors leave the path for the caller to add.
func Open(ctx context.Context, path string) (*picture.Picture, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer f.Close()
	p, err := Decode(ctx, f)
	return p, withoutPath(err)
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Decode returns a JPEG, PNG, HEIC, WebP, TIFF, BMP, GIF or Netpbm photo, upright. One of
// over 13 megapixels comes back shrunk; multiply by its Reduction to get the file's pixels.
//
// Any photo that could be costly is decoded in a child process, so that no file can exhaust or
// crash this one. Calls wait their turn when memory is short. See [ServeAsChild].
func Decode(ctx context.Context, r io.Reader) (*picture.Picture, error) {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > MaxBytes {
			return nil, errTooManyBytes()
		}
	}
	head, err := io.ReadAll(io.LimitReader(r, lightBytes+1))
	if err != nil {
		return nil, err
	}
	if len(head) == 0 {
		return nil, fmt.Errorf("%w: the file is empty", ErrNotPhoto)
	}
	light, memory := isLight(head), childMemory()
	if light {
		memory = lightMemory
	}
	if err := decodingMemory().Acquire(ctx, memory); err != nil {
		return nil, err
	}
	defer decodingMemory().Release(memory)
	if light {
		return decodePhoto(head)
	}
	return decodeInChild(ctx, io.MultiReader(bytes.NewReader(head), r), memory)
}

// DecodeHere is [Decode] without the child process and the wait, for a file whose size the caller has checked.
func DecodeHere(file []byte) (*picture.Picture, error) { return decodePhoto(file) }

func isLight(file []byte) bool {
	if len(file) > lightBytes {
		return false
	}
	small := func(c image.Config) bool { return int64(c.Width)*int64(c.Height) <= lightPixels }
	if config, err := jpeg.DecodeConfig(bytes.NewReader(file)); err == nil {
		return small(config) && bytes.Count(file, []byte{0xff, 0xda}) <= lightScans
	}
	config, err := png.DecodeConfig(bytes.NewReader(file))
	return err == nil && small(config)
}

func errTooManyBytes() error {
	return fmt.Errorf("%w: the limit is %d MB; save a smaller copy", ErrTooLarge, MaxBytes>>20)
}

// HasPhotoName reports whether a file in a folder is meant as a photo, going by its name. Hidden
// files, such as .DS_Store and the ._ twins that macOS leaves on other disks, are not.
// It includes endings that edged cannot decode, so that such a photo is refused, not overlooked.
func HasPhotoName(name string) bool {
	name = strings.ToLower(filepath.Base(name))
	return !strings.HasPrefix(name, ".") && slices.Contains([]string{
		".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".heic", ".heif", ".hif", ".webp",
		".tif", ".tiff", ".bmp", ".gif", ".pgm", ".ppm", ".pnm",
		".avif", ".jxl", ".jp2",
	}, filepath.Ext(name))
}

// List returns the paths of the photos directly in dir, sorted by name.
func List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		if !entry.IsDir() && HasPhotoName(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, nil
}
