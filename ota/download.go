package ota

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"edged/inference/pack"
	"edged/ota/signed"
)

// download brings the file at path up to the release's signed size and hash,
// continuing from what is there, and returns its bytes.
func (s *server) download(ctx context.Context, r signed.Release, path string, progress func(done, total int)) ([]byte, error) {
	for {
		have := sizeOf(path)
		var err error
		if have < r.Size {
			err = s.fetchRest(ctx, r, path, have, progress)
		}
		var file []byte
		if err == nil {
			file, err = pack.ReadFile(path)
		}
		if err == nil && signed.Hash(file) != r.SHA256 {
			err = refuse("%s does not match the hash in the signed manifest: it was changed after publishing", r.File)
		}
		if !errors.Is(err, ErrRefused) {
			return file, err
		}
		// A power cut can leave rubbish in a partial file, so only a whole new download is judged.
		if os.Remove(path) != nil || have == 0 {
			return nil, err
		}
	}
}

// fetchRest appends the bytes from have on. It never writes past the signed size.
func (s *server) fetchRest(ctx context.Context, r signed.Release, path string, have int64, progress func(done, total int)) error {
	header := http.Header{}
	if have > 0 {
		header.Set("Range", fmt.Sprintf("bytes=%d-", have))
	}
	return s.get(ctx, r.File, header, func(response *http.Response, body io.Reader) error {
		resumed := response.StatusCode == http.StatusPartialContent &&
			strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", have))
		switch {
		case resumed:
		case response.StatusCode == http.StatusOK: // This server cannot resume.
			have = 0
		case response.StatusCode == http.StatusRequestedRangeNotSatisfiable:
			return cutShort(r)
		default:
			return unexpected(r.File, response.StatusCode)
		}
		if response.ContentLength > r.Size-have {
			return oversized(r)
		}
		start := have
		err := writeAt(path, start, io.LimitReader(readerFunc(func(p []byte) (int, error) {
			n, err := body.Read(p)
			have += int64(n)
			progress(int(have), int(r.Size))
			return n, err
		}), r.Size-start))
		switch {
		case err != nil:
			return err
		case have < r.Size && response.ContentLength < 0:
			// With no stated length, a lost connection looks like the end, and can be resumed.
			return unreachable(r.File, io.ErrUnexpectedEOF)
		case have < r.Size:
			return cutShort(r)
		case hasMore(body):
			return oversized(r)
		}
		return nil
	})
}

func hasMore(r io.Reader) bool {
	n, _ := io.CopyN(io.Discard, r, 1)
	return n > 0
}

func cutShort(r signed.Release) error {
	return refuse("%s on the server is cut short: the signed manifest says %d bytes, so copy it there again", r.File, r.Size)
}

func oversized(r signed.Release) error {
	return refuse("%s on the server is larger than the %d bytes in the signed manifest", r.File, r.Size)
}
