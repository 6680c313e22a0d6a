package ota

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"edged/configs"
	"edged/internal/authority"
	"edged/internal/dial"
	"edged/ota/signed"
)

// stallLimit is how long the server may stay silent. A slow link may take as long as it needs.
const stallLimit = time.Minute

var errStalled = errors.New("it stopped answering")

// server reads a published folder over HTTP. It trusts nothing that it is sent.
type server struct {
	folder *url.URL
	client *http.Client
	stall  time.Duration

	// The last manifest that verified, for a "not modified" answer.
	etag string
	last signedManifest
}

// signedManifest is a manifest with the ID of the key that vouches for it.
type signedManifest struct {
	signed.Manifest
	key string
}

func newServer(settings configs.Updates) (*server, error) {
	folder, err := url.Parse(settings.URL.Reveal())
	if err != nil {
		return nil, fmt.Errorf("updates.url, %s, is not an address", settings.URL)
	}
	folder.Path = strings.TrimSuffix(folder.Path, "/"+signed.ManifestFile)
	// Sizes and ranges count the stored bytes, and polls are too far apart to keep a connection.
	transport := &http.Transport{DialContext: dial.Context, Proxy: http.ProxyFromEnvironment, DisableCompression: true, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10}
	authorities, err := authority.Load("updates.ca_file", settings.CAFile)
	if err != nil {
		return nil, err
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: authorities}
	return &server{folder: folder, client: &http.Client{Transport: transport}, stall: stallLimit}, nil
}

// manifest fetches and verifies the manifest. With fresh set it asks past ETags
// and caches, which can miss two publications within a second.
func (s *server) manifest(ctx context.Context, keys signed.Keys, fresh bool) (signedManifest, error) {
	m, err := s.fetchManifest(ctx, keys, fresh)
	if errors.Is(err, ErrRefused) {
		// The manifest and its signature are two files, and a publication may have come between them.
		return s.fetchManifest(ctx, keys, true)
	}
	return m, err
}

func (s *server) fetchManifest(ctx context.Context, keys signed.Keys, fresh bool) (signedManifest, error) {
	revalidate := http.Header{"Cache-Control": {"no-cache"}}
	header := revalidate
	if !fresh && s.etag != "" {
		header = http.Header{"If-None-Match": {s.etag}}
	}
	manifest, err := s.getSmall(ctx, signed.ManifestFile, header, signed.MaxManifestSize)
	switch {
	case err != nil:
		return signedManifest{}, err
	case manifest.status == http.StatusNotModified && s.etag != "":
		return s.last, nil
	case manifest.status != http.StatusOK:
		return signedManifest{}, unexpected(signed.ManifestFile, manifest.status)
	}
	signature, err := s.getSmall(ctx, signed.ManifestFile+signed.SignatureSuffix, revalidate, signed.MaxSignatureSize)
	switch {
	case err != nil:
		return signedManifest{}, err
	case signature.status != http.StatusOK && signature.status != http.StatusNotFound:
		return signedManifest{}, unexpected(signed.ManifestFile+signed.SignatureSuffix, signature.status)
	}
	key, err := keys.Verify("the manifest", manifest.body, signature.body)
	if err != nil {
		return signedManifest{}, err
	}
	m, err := signed.ParseManifest(manifest.body)
	if err != nil {
		return signedManifest{}, err
	}
	s.etag, s.last = manifest.etag, signedManifest{m, key}
	return s.last, nil
}

type smallAnswer struct {
	status int
	etag   string
	body   []byte // Only with status 200.
}

func (s *server) getSmall(ctx context.Context, name string, header http.Header, limit int64) (answer smallAnswer, err error) {
	// A trickle never stalls, and would keep the device from asking again.
	ctx, cancel := context.WithTimeout(ctx, 5*s.stall)
	defer cancel()
	err = s.get(ctx, name, header, func(response *http.Response, body io.Reader) error {
		answer.status, answer.etag = response.StatusCode, response.Header.Get("ETag")
		if answer.status != http.StatusOK {
			return nil
		}
		var err error
		if answer.body, err = io.ReadAll(io.LimitReader(body, limit+1)); int64(len(answer.body)) > limit {
			return refuse("the server's %s is larger than the limit of %d kB", name, limit>>10)
		}
		return err
	})
	return answer, err
}

// get requests a file and hands the answer to use. Reading body fails if the server stalls.
func (s *server) get(ctx context.Context, name string, header http.Header, use func(response *http.Response, body io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(s.stall, func() { cancel(errStalled) })
	defer silence.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.folder.JoinPath(name).String(), nil)
	if err != nil {
		return unreachable(name, err)
	}
	request.Header = header
	response, err := s.client.Do(request) //nolint:bodyclose // It is closed below; the closure hides that from the linter.
	if err != nil {
		return unreachable(name, err)
	}
	defer response.Body.Close()
	return use(response, readerFunc(func(p []byte) (int, error) {
		silence.Reset(s.stall)
		n, err := response.Body.Read(p)
		if err != nil && !errors.Is(err, io.EOF) {
			err = unreachable(name, err)
		}
		return n, err
	}))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func unreachable(name string, err error) error {
	// url.Error repeats the address, which may hold a token, and errors are published.
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err
	}
	return fmt.Errorf("cannot get %s from the update server: %w", name, err)
}

func unexpected(name string, status int) error {
	return fmt.Errorf("the update server answered %d %s for %s: check the server and updates.url", status, http.StatusText(status), name)
}
