package capture

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/icholy/digest"
)

// httpCamera reads an MJPEG stream, or asks a snapshot URL again for each frame.
type httpCamera struct {
	ctx       context.Context
	url       string // without the credentials
	user      *url.Userinfo
	transport *http.Transport
	client    http.Client
	// basic is set once the camera has asked for Basic authentication. Until
	// then the password is withheld, since Basic sends it in the clear.
	basic   bool
	fps     float64
	asked   time.Time
	body    io.ReadCloser // of the stream, if it is one
	scanner jpegScanner
}

func openHTTP(ctx context.Context, u *url.URL, fps float64) driver {
	bare := *u
	bare.User = nil
	c := &httpCamera{ctx: ctx, url: bare.String(), user: u.User, fps: fps}
	c.transport = &http.Transport{MaxResponseHeaderBytes: 64 << 10}
	c.client = http.Client{Transport: c.transport, CheckRedirect: stayOnHost}
	if u.User != nil {
		password, _ := u.User.Password()
		c.client.Transport = &digest.Transport{Username: u.User.Username(), Password: password, Transport: c.transport}
	}
	return c
}

// stayOnHost keeps the password from being offered to another machine.
func stayOnHost(next *http.Request, via []*http.Request) error {
	if next.URL.Hostname() != via[0].URL.Hostname() || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}

func (c *httpCamera) next(p *packet) (err error) {
	p.layout = layout{format: formatImage}
	if c.body == nil {
		response, err := c.get() //nolint:bodyclose // readSnapshot or Close does
		if err != nil {
			return err
		}
		if !isStream(response) {
			return readSnapshot(p, response)
		}
		c.body, c.scanner = response.Body, jpegScanner{r: bufio.NewReaderSize(response.Body, 32<<10)}
	}
	p.data, err = c.scanner.next(p.data)
	return err
}

// isStream is true of multipart/x-mixed-replace and of video/x-motion-jpeg and its like.
func isStream(r *http.Response) bool {
	kind := strings.ToLower(r.Header.Get("Content-Type"))
	return strings.HasPrefix(kind, "multipart/") || strings.HasPrefix(kind, "video/") && strings.Contains(kind, "jp")
}

func readSnapshot(p *packet, response *http.Response) error {
	defer func() { _ = response.Body.Close() }()
	body := bufio.NewReader(io.LimitReader(response.Body, maxJPEGBytes+1))
	head, _ := body.Peek(512) // a failed read shows below
	if kind := http.DetectContentType(head); !strings.HasPrefix(kind, "image/") {
		return fmt.Errorf("it answers with %s, not a picture; use the camera's MJPEG, snapshot or RTSP address", kind)
	}
	data := bytes.NewBuffer(p.data[:0])
	_, err := data.ReadFrom(body)
	if p.data = data.Bytes(); len(p.data) > maxJPEGBytes {
		return errLargeJPEG
	}
	return cutShort(err)
}

// get asks no sooner than the frame rate allows, and returns only a success.
func (c *httpCamera) get() (*http.Response, error) {
	if !sleep(c.ctx, time.Until(c.asked.Add(streamTime(1, c.fps)))) {
		return nil, c.ctx.Err()
	}
	c.asked = time.Now()
	response, err := c.request()
	if err == nil && c.user != nil && !c.basic && wantsBasic(response) {
		_ = response.Body.Close()
		c.basic = true
		response, err = c.request()
	}
	if err != nil {
		// Go quotes the URL, whose query may hold a password.
		if quoted, ok := errors.AsType[*url.Error](err); ok {
			err = quoted.Err
		}
		return nil, fmt.Errorf("%v; check the address, and that the camera is on", err) //nolint:errorlint // an EOF here does not end a replay
	}
	if response.StatusCode == http.StatusOK {
		return response, nil
	}
	_ = response.Body.Close()
	advice := "check the path in the camera's manual"
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		advice = "check the user name and password"
	}
	return nil, fmt.Errorf("it answers %d %s; %s", response.StatusCode, http.StatusText(response.StatusCode), advice)
}

func (c *httpCamera) request() (*http.Response, error) {
	request, err := http.NewRequestWithContext(c.ctx, http.MethodGet, c.url, nil)
	if err != nil {
		return nil, err
	}
	if c.basic {
		password, _ := c.user.Password()
		request.SetBasicAuth(c.user.Username(), password)
	}
	return c.client.Do(request)
}

// wantsBasic is false for a camera that also offers Digest, which has been tried by now.
func wantsBasic(r *http.Response) bool {
	return r.StatusCode == http.StatusUnauthorized && !slices.ContainsFunc(r.Header.Values("WWW-Authenticate"), digest.IsDigest)
}

func (c *httpCamera) rate() float64 { return c.fps }

func (c *httpCamera) Close() error {
	defer c.transport.CloseIdleConnections()
	if c.body == nil {
		return nil
	}
	return c.body.Close()
}
