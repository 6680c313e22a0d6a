package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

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
