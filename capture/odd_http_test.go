package capture

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"edged/configs"
)

// ownCertificate is a file with a key and its certificate, which like a camera's has no name and has expired.
func ownCertificate(t *testing.T) (path string, fingerprint configs.Fingerprint) {
	public, private, err := ed25519.GenerateKey(nil)
	mustWork(t, err)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	mustWork(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	mustWork(t, err)
	both := slices.Concat(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	return saved(t, t.TempDir(), "camera.pem", both), configs.FingerprintOf(sha256.Sum256(certificate))
}

func TestAnHTTPSCameraIsAskedNothingUntilItsFingerprintIsConfirmed(t *testing.T) {
	var asked atomic.Bool
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { asked.Store(true); snapshot(w, r) }))
	file, fingerprint := ownCertificate(t)
	pair, err := tls.LoadX509KeyPair(file, file)
	mustWork(t, err)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	server.StartTLS()
	t.Cleanup(server.Close)

	settings := configs.Camera{Source: configs.URL(server.URL), FPS: 100}
	_, another := ownCertificate(t)
	for _, settings.Fingerprint = range []configs.Fingerprint{"", another} {
		w := watchTrusting(t, settings, Trust{Data: t.TempDir()}, time.Minute)
		w.awaitProblem("fingerprint: " + string(fingerprint))
		if w.stop(); asked.Load() {
			t.Fatal("a request was sent")
		}
	}
	settings.Fingerprint = fingerprint
	watch(t, settings, time.Minute).awaitFrames()
}

func TestOddHTTPCamerasPlay(t *testing.T) {
	frame := string(flatJPEG(32, 16, orange()))
	flv, err := os.ReadFile(encoded(t, "a.flv", orangeSource+"s=32x16:r=25:d=4", "-c:v", "libx264", "-pix_fmt", "yuv420p"))
	mustWork(t, err)
	const multipart, untyped = "Content-Type: multipart/x-mixed-replace;boundary=b\r\n", "Content-Type: application/octet-stream\r\n"
	// Each has a header, and a body that is sent piece by piece.
	for name, answer := range map[string][]string{
		"no end markers":   append([]string{multipart}, slices.Repeat([]string{"\r\n--b\r\n\r\n" + frame[:len(frame)-2]}, 9000)...),
		"a bare date":      append([]string{"Mon, 04 Jan 2027 10:00:00 GMT\r\n" + multipart + "04 Jan\n"}, slices.Repeat([]string{frame}, 9000)...),
		"untyped parts":    append([]string{untyped}, slices.Repeat([]string{"--b\r\n\r\n" + frame}, 9000)...),
		"untyped JPEGs":    append([]string{untyped}, slices.Repeat([]string{frame}, 9000)...),
		"untyped snapshot": {untyped + "Mon, 04 Jan\r\n", frame},
		"FLV":              append([]string{"Content-Type: video/x-flv\r\n"}, append(strings.SplitAfter(string(flv), "\x09"), make([]string, 9000)...)...),
	} {
		t.Run(name, func(t *testing.T) {
			w := watch(t, serveCamera(t, func(w http.ResponseWriter, _ *http.Request) {
				conn, _, _ := w.(http.Hijacker).Hijack()
				defer conn.Close()
				_, err := fmt.Fprintf(conn, "HTTP/1.0 200 OK\r\n%s\r\n", answer[0])
				for i := 1; i < len(answer) && err == nil && sleep(t.Context(), 10*time.Millisecond); i++ {
					_, err = fmt.Fprint(conn, answer[i])
				}
			}), time.Minute)
			expectColour(t, w.awaitFrames(), 31, 15, orange())
			if h := w.Health(); h.Restarts > 0 || h.Broken > 0 {
				t.Errorf("got %+v", h)
			}
		})
	}
}

func TestAPasswordWorksAsTypedInTheURL(t *testing.T) {
	const password = "s3cret^[]{|} 5%@x"
	settings := serveCamera(t, func(w http.ResponseWriter, r *http.Request) {
		if _, got, _ := r.BasicAuth(); got != password || !strings.HasSuffix(r.RequestURI, "&user=a@b") {
			w.WriteHeader(http.StatusUnauthorized)
		}
		snapshot(w, r)
	})
	settings.Source = configs.URL(strings.Replace(settings.Source.Reveal(), "://", "://admin:"+password+"@", 1) + "&user=a@b")
	watch(t, settings, time.Minute).awaitFrames()
}

func TestARefusedPasswordIsTriedTwiceAndThenWaitsForANewOne(t *testing.T) {
	var tries atomic.Int32
	guarded := requireBasic(snapshot)
	settings := serveCamera(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			tries.Add(1)
		}
		guarded(w, r)
	})
	dir := t.TempDir()
	settings.Username, settings.PasswordFile = "admin", saved(t, dir, "password", []byte("s3cret but wrong"))
	w := watch(t, settings, time.Minute)
	w.awaitProblem("could lock the account")
	for range 5 {
		w.SetAwake(false)
		w.SetAwake(true)
		time.Sleep(w.timing.lastRetry)
	}
	if tries.Load() != 2 {
		t.Errorf("it was tried %d times", tries.Load())
	}
	mustWork(t, os.Rename(saved(t, dir, "new", []byte(awkwardPassword)), settings.PasswordFile))
	w.awaitFrames()
}
