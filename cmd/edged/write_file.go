package main

import (
	"errors"
	"fmt"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"edged/gallery"
	"edged/internal/disk"
	"edged/internal/picture"
)

// fileKind is what a command writes. A file replaces only another of its kind, so that a slip of the shell's completion costs no gallery or key.
type fileKind struct {
	name      string
	mode      fs.FileMode
	recognise func(io.Reader) bool
}

func backupFile() fileKind { return fileKind{"an earlier export", 0o600, gallery.IsExport} }
func packFile() fileKind   { return fileKind{"a pack", 0o644, beginsWith("EDGEPACK")} }
func pictureFile() fileKind {
	return fileKind{"a JPEG or PNG", 0o644, beginsWith("\xff\xd8\xff", "\x89PNG")}
}

func beginsWith(signatures ...string) func(io.Reader) bool {
	return func(r io.Reader) bool {
		head, _ := io.ReadAll(io.LimitReader(r, 16))
		return slices.ContainsFunc(signatures, func(signature string) bool { return strings.HasPrefix(string(head), signature) })
	}
}

// writeFile replaces a file that the user named only once all of it is written.
// A terminal or a pipe, such as /dev/stdout, is written to instead.
func (a *app) writeFile(path string, kind fileKind, write func(io.Writer) error) error {
	failed := func(err error) error {
		if err == nil {
			return nil
		}
		return fmt.Errorf("cannot write %s: %w", path, withoutPath(err))
	}
	return a.asCaller(func() error {
		if err := kind.checkReplaces(path); err != nil {
			return failed(err)
		}
		if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() && !holdsData(path) {
			file, err := os.OpenFile(path, os.O_WRONLY, 0)
			if err != nil {
				return failed(err)
			}
			return errors.Join(write(file), failed(file.Close()))
		}
		target := path
		if linked, err := filepath.EvalSymlinks(path); err == nil {
			target = linked
		}
		file, err := renameio.NewPendingFile(target, renameio.WithTempDir(filepath.Dir(target)), renameio.WithPermissions(kind.mode))
		if err != nil {
			return failed(err)
		}
		defer file.Cleanup()
		if err := write(file); err != nil {
			return err
		}
		if err := file.CloseAtomicallyReplace(); err != nil {
			return failed(err)
		}
		_ = disk.SyncDir(filepath.Dir(target)) // Some network disks cannot, and the file is whole either way.
		return nil
	})
}

// holdsData reports whether writing to a path would destroy something: it leads to a disk, or to a file that is not empty.
func holdsData(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Mode().Type() == fs.ModeDevice || info.Mode().IsRegular() && info.Size() > 0)
}

func (k fileKind) checkReplaces(path string) error {
	if !holdsData(path) {
		return nil
	}
	old, err := os.Open(path)
	if err != nil {
		return err
	}
	defer old.Close()
	if info, err := old.Stat(); err != nil || !info.Mode().IsRegular() || !k.recognise(old) {
		return fmt.Errorf("it exists and is not %s; choose another name", k.name)
	}
	return nil
}

// writePicture saves a PNG or a JPEG, as the file's ending says.
func (a *app) writePicture(path string, p *picture.Picture) error {
	return a.writeFile(path, pictureFile(), func(w io.Writer) error {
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
