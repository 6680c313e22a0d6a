package capture

import (
	"crypto/md5"
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/icholy/digest"

	"edged/configs"
)

const awkwardPassword = `s3cret #/?%@'+^[`

func serveCamera(t *testing.T, handler http.HandlerFunc) configs.Camera {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return configs.Camera{Source: configs.URL(server.URL + "/video?pwd=s3cret"), FPS: 100}
}

// streamOf sends what frame returns, with a wrong boundary and length. A nil frame is a silence.
func streamOf(frame func() []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "multipart/x-mixed-replace;boundary=--one")
		for sleep(r.Context(), 10*time.Millisecond) {
			if f := frame(); f != nil {
				fmt.Fprintf(w, "--another\r\nContent-Length: 3\r\n\r\n%s", f)
				w.(http.Flusher).Flush()
			}
		}
	}
}

func snapshot(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(flatJPEG(32, 16, orange())) }

func requireBasic(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "admin" || password != awkwardPassword {
			w.Header().Set("WWW-Authenticate", `Basic realm="cam"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next(w, r)
	}
}

func requireDigest(t *testing.T, next http.HandlerFunc) http.HandlerFunc {
	hash := func(format string, args ...any) string {
		return fmt.Sprintf("%x", md5.Sum(fmt.Appendf(nil, format, args...)))
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if _, _, basic := r.BasicAuth(); basic {
			t.Error("the password was sent in the clear")
		}
		c, err := digest.ParseCredentials(r.Header.Get("Authorization"))
		if err != nil || c.Response != hash("%s:n:%08x:%s:auth:%s", hash("admin:cam:%s", awkwardPassword), c.Nc, c.Cnonce, hash("GET:%s", r.RequestURI)) {
			w.Header()["Www-Authenticate"] = []string{`Basic realm="cam"`, `Digest realm="cam", nonce="n", qop="auth"`}
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next(w, r)
	}
}

func TestHTTPCamerasWithPasswords(t *testing.T) {
	stream := streamOf(func() []byte { return flatJPEG(32, 16, orange()) })
	asPNG := func(w http.ResponseWriter, _ *http.Request) {
		p, _ := decodeFrameImage(t.Context(), flatJPEG(32, 16, orange()))
		_ = png.Encode(w, p.RGBA())
	}
	for name, handler := range map[string]http.HandlerFunc{
		"a stream with Basic": requireBasic(stream), "a stream with Digest": requireDigest(t, stream),
		"snapshots with Digest": requireDigest(t, snapshot), "PNG snapshots with Basic": requireBasic(asPNG),
	} {
		t.Run(name, func(t *testing.T) {
			settings := serveCamera(t, handler)
			settings.Username, settings.PasswordFile = "admin", saved(t, t.TempDir(), "password", []byte(awkwardPassword+"\r\n"))
			expectColour(t, watch(t, settings, time.Minute).awaitFrames(), 31, 15, orange())

			settings.PasswordFile, settings.Password = "", "s3cret but wrong"
			w := watch(t, settings, time.Minute)
			w.awaitProblem("401 Unauthorized; check the user name and password")
			w.expectNoLeak()
		})
	}
}

func TestAWrongURLNamesTheCause(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"404 Not Found; check the path": http.NotFound,
		"text/html":                     func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in") },
		"check the address":             func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"302 Found": func(w http.ResponseWriter, r *http.Request) { // the same server, under another name
			if strings.HasPrefix(r.Host, "localhost") {
				t.Error("a redirect to another host was followed")
			}
			http.Redirect(w, r, "http://"+strings.Replace(r.Host, "127.0.0.1", "localhost", 1), http.StatusFound)
		},
	} {
		w := watch(t, serveCamera(t, handler), time.Minute)
		w.awaitProblem(want)
		w.stop()
		w.expectNoLeak()
	}
}

func TestAFaultyCameraGoesOfflineComesBackAndDisturbsNoOther(t *testing.T) {
	good := flatJPEG(32, 16, orange())
	other := watch(t, serveCamera(t, snapshot), time.Minute)
	for problem, faulty := range map[string][]byte{
		"sends no frames":             nil,
		"sends broken frames":         good[:len(good)-8],
		"changed from 32×16 to 48×16": flatJPEG(48, 16, orange()),
	} {
		var frame atomic.Value
		frame.Store(good)
		w := watch(t, serveCamera(t, streamOf(func() []byte { return frame.Load().([]byte) })), time.Second)
		w.awaitFrames()
		frame.Store(faulty)
		w.awaitProblem(problem)
		w.awaitInterruption()
		other.awaitFrames()
		frame.Store(good)
		w.awaitFrames()
		w.stop()
	}
	if h := other.Health(); h.Restarts != 0 {
		t.Errorf("the other camera: %+v", h)
	}
}

func TestAnOccasionalBrokenFrameIsSkipped(t *testing.T) {
	good, sent := flatJPEG(32, 16, orange()), 0
	w := watch(t, serveCamera(t, streamOf(func() []byte {
		if sent++; sent%3 == 0 {
			return []byte("\xff\xd8\xff\xd9")
		}
		return good
	})), time.Minute)
	w.await("many broken frames", func(h Health) bool { return h.Broken > 2*maxBrokenInARow })
	if h := w.Health(); h.Restarts != 0 {
		t.Errorf("got %+v", h)
	}
}
