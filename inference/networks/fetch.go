package networks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"edged/inference/pack"
)

const (
	maxDownload  = 16 << 20
	downloadTime = 10 * time.Minute // for one file: 6 kB a second will do
	answerTime   = 30 * time.Second
)

// Find is Locate, but it fetches absent networks into the cache.
func (s Sources) Find(ctx context.Context, progress io.Writer) (pack.Networks, string, error) {
	if files, dir, err := s.Locate(); err == nil {
		return files, dir, nil
	}
	cache, err := CacheDir()
	if err != nil {
		return nil, "", err
	}
	files, err := s.Fetch(ctx, cache, progress)
	return files, cache, err
}

// Fetch downloads the files of which dir has no sound copy. Those that arrive whole stay, even if a later one fails.
func (s Sources) Fetch(ctx context.Context, dir string, progress io.Writer) (pack.Networks, error) {
	for i, source := range s {
		if _, err := source.readIn(dir); err == nil {
			continue
		}
		fmt.Fprintf(progress, "Fetching pretrained network %d of %d, once: %s\n", i+1, len(s), source.File)
		content, err := source.download(ctx)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, fmt.Errorf("cannot download the pretrained networks (%w): try again, or put the files of docs/model-card.md in a folder and run `edged model fetch --from FOLDER`", err)
		}
		if err := source.keep(dir, content); err != nil {
			return nil, err
		}
	}
	return s.ReadDir(dir)
}

func (s Source) download(ctx context.Context) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL, nil)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout, transport.DisableKeepAlives = answerTime, true
	response, err := (&http.Client{Transport: transport, Timeout: downloadTime}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", request.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %s", request.Host, response.Status)
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, maxDownload))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", request.Host, err)
	}
	return content, s.check("the download of "+s.File, content)
}
