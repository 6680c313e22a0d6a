package gallery

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/flate"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"edged/internal/disk"
)

// MaxExportBytes bounds an export, packed or unpacked. It is above what MaxFaces crops take.
const MaxExportBytes = 2<<30 - 1

// exportReader parses an export, one person at a time, and trusts none of it.
type exportReader struct {
	unpacked *io.LimitedReader
	tar      *tar.Reader
	// seen holds the people read so far, to refuse repeats.
	seen *roster
	end  ending
}

func badExport(format string, a ...any) error {
	return refuse(ErrBadExport, "cannot import the file: "+format, a...)
}

func newExportReader(r io.Reader) (*exportReader, error) {
	// Safari unpacks a download by itself, so a plain tar file is taken too.
	buffered := bufio.NewReader(io.LimitReader(r, MaxExportBytes))
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		zipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, readFailure(err)
		}
		r = zipped
	}
	in := &exportReader{unpacked: &io.LimitedReader{R: r, N: MaxExportBytes}, seen: newRoster()}
	in.tar = tar.NewReader(in.unpacked)
	var m manifest
	name, content, err := in.file()
	if err != nil && !errors.Is(err, ErrBadExport) && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case name != manifestName || json.Unmarshal(content, &m) != nil || m.Format < 1:
		return nil, badExport("it is not one that `edged people export` wrote")
	case m.Format > exportFormat:
		return nil, badExport("it has format %d and this edged reads format %d; install a newer edged", m.Format, exportFormat)
	}
	return in, nil
}

// readFailure tells a bad file from a failure to read it.
func readFailure(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return badExport("it is cut short; copy it again")
	case corrupt || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) || errors.Is(err, tar.ErrHeader) || errors.Is(err, tar.ErrFieldTooLong):
		return badExport("it is damaged; copy it again")
	}
	return err
}

// file returns the next entry, or io.EOF.
func (in *exportReader) file() (name string, content []byte, err error) {
	h, err := in.tar.Next()
	if err == nil {
		if h.Typeflag != tar.TypeReg || h.Size > maxCropBytes {
			return "", nil, badExport("%.80q is not a file of at most %d MB", h.Name, maxCropBytes>>20)
		}
		content = make([]byte, h.Size)
		_, err = io.ReadFull(in.tar, content)
		name = h.Name
	}
	if in.unpacked.N == 0 {
		return "", nil, badExport("it unpacks to more than 2 GB")
	}
	return name, content, readFailure(err)
}

// next returns a person and their crops, or io.EOF once the whole file has proved sound.
func (in *exportReader) next() (p Person, crops []storedCrop, err error) {
	name, content, err := in.file()
	if errors.Is(err, io.EOF) {
		return p, nil, readFailure(io.ErrUnexpectedEOF)
	} else if err != nil {
		return p, nil, err
	}
	if name == endName {
		return p, nil, in.finish(content)
	}
	if json.Unmarshal(content, &p) != nil || !isID(p.ID) || name != path.Join(p.ID, personName) || len(p.Faces) == 0 {
		return p, nil, badExport("%.80q does not describe a person", name)
	}
	if p.Name, err = CleanName(p.Name); err != nil {
		return p, nil, badExport("%v", err)
	}
	if p.Traits, err = p.clean(); err != nil {
		return p, nil, badExport("%v", err)
	}
	_, sameID := in.seen.byID[p.ID]
	if _, sameName := in.seen.named(p.Name); sameID || sameName {
		return p, nil, badExport("it lists %q twice", p.Name)
	}
	if err := in.seen.admit(p); err != nil {
		return p, nil, err
	}
	for _, f := range p.owned() {
		name, jpeg, err := in.file()
		if errors.Is(err, io.EOF) || err == nil && name != cropName(f) {
			return p, nil, badExport("a photo of %q is missing", p.Name)
		} else if err != nil {
			return p, nil, err
		}
		// The ID is the crop's checksum, which a plain tar file lacks.
		if !f.matches(jpeg) {
			return p, nil, badExport("a photo of %q is damaged", p.Name)
		}
		crops = append(crops, storedCrop{face: f, jpeg: jpeg})
	}
	return p, crops, nil
}

func (in *exportReader) finish(content []byte) error {
	if json.Unmarshal(content, &in.end) != nil || in.end.People != len(in.seen.byID) {
		return badExport("some of its people are missing")
	}
	// gzip verifies its checksum only when it is read to the end.
	if _, err := io.Copy(io.Discard, in.unpacked); err != nil {
		return readFailure(err)
	}
	return io.EOF
}

// IsExport reports whether a file begins as an export that this edged can read.
func IsExport(r io.Reader) bool {
	_, err := newExportReader(r)
	return err == nil
}

// Exported sums up an export.
type Exported struct {
	People int
	// Incomplete means that its gallery had lost people or photos to damage.
	Incomplete bool
}

// CheckExport reads a whole export and verifies it.
func CheckExport(ctx context.Context, r io.Reader) (Exported, error) {
	in, err := newExportReader(r)
	for err == nil && ctx.Err() == nil {
		_, _, err = in.next()
	}
	if ctx.Err() != nil || !errors.Is(err, io.EOF) {
		return Exported{}, cmp.Or(ctx.Err(), err) // An upload that is cancelled looks cut short.
	}
	return Exported(in.end), nil
}

// SpoolExport checks an export while it copies it to a file in dir that has no name, and so vanishes when it is closed.
func SpoolExport(ctx context.Context, dir string, r io.Reader) (*os.File, error) {
	spool, err := os.CreateTemp(dir, ".import-")
	if err != nil {
		return nil, disk.Explain(err)
	}
	if err = os.Remove(spool.Name()); err == nil {
		_, err = CheckExport(ctx, io.TeeReader(r, spool))
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == spool.Name() {
		err = disk.Explain(err)
	}
	if err == nil {
		_, err = spool.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	return spool, nil
}
