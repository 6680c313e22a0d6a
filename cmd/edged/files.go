package main

import (
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"edged/internal/photo"
	"edged/internal/picture"
)

// openFile opens a file that the user named. Its error leaves the path for the caller to add.
func (a *app) openFile(path string) (file *os.File, err error) {
	if err := a.asCaller(func() error { file, err = os.Open(path); return err }); err != nil {
		return nil, withoutPath(err)
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, errors.Join(errors.New("this is a folder, not a file"), file.Close())
	}
	return file, nil
}

// withFile calls use with a file that the user named.
func withFile[T any](a *app, path string, use func(io.Reader) (T, error)) (result T, err error) {
	file, err := a.openFile(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	return use(file)
}

func (a *app) openPhoto(ctx context.Context, path string) (*picture.Picture, error) {
	return withFile(a, path, func(file io.Reader) (*picture.Picture, error) { return photo.Decode(ctx, file) })
}

// writeFile replaces a file that the user named only once all of it is written.
// A device or a pipe, such as /dev/stdout, is written to instead.
func (a *app) writeFile(path string, mode fs.FileMode, write func(io.Writer) error) error {
	failed := func(err error) error {
		if err == nil {
			return nil
		}
		return fmt.Errorf("cannot write %s: %w", path, withoutPath(err))
	}
	return a.asCaller(func() error {
		if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
			file, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
			if err != nil {
				return failed(err)
			}
			return errors.Join(write(file), failed(file.Close()))
		}
		file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(mode))
		if err != nil {
			return failed(err)
		}
		defer file.Cleanup()
		if err := write(file); err != nil {
			return err
		}
		return failed(file.CloseAtomicallyReplace())
	})
}

// writePicture saves a PNG or a JPEG, as the file's ending says.
func (a *app) writePicture(path string, p *picture.Picture) error {
	return a.writeFile(path, 0o644, func(w io.Writer) error {
		if strings.EqualFold(filepath.Ext(path), ".png") {
			return png.Encode(w, p.Image())
		}
		data, err := p.JPEG(92)
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	})
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// expandFolders replaces each folder among paths with the photos in it.
func expandFolders(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		photos, err := photo.List(path)
		if err != nil {
			return nil, err
		}
		if len(photos) == 0 {
			return nil, fmt.Errorf("there are no photos in %s", path)
		}
		files = append(files, photos...)
	}
	return files, nil
}

// failures reports the files that a command could not use, while the rest go on.
type failures struct {
	app          *app
	total, count int
	only         error
}

func (f *failures) add(path string, err error) {
	f.count++
	if f.only = fmt.Errorf("%s: %w", path, withAdvice(err)); f.total > 1 {
		f.app.warnf("%v", f.only)
	}
}

// err is the command's own result: the one file's fault, or a count.
func (f *failures) err() error {
	if f.count == 0 || f.total == 1 {
		return f.only
	}
	return fmt.Errorf("%d of %d photos could not be used", f.count, f.total)
}
