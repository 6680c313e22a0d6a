package console

import (
	"io"
	"net/http"
	"time"

	"edged/console/api"
	"edged/internal/photo"
)

// What one request may bring. Photos, backups and packs have their readers' limits.
const (
	maxHeaderBytes = 32 << 10
	maxJSONBytes   = 256 << 10
)

// How much the web side takes at once. The socket is the owner's own shell and has no such limits.
const (
	maxConnections = 128
	maxUploads     = 4
	maxViewers     = 8
	maxStreams     = 16
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = time.Minute
	// stallTimeout cuts off a peer that neither sends nor takes a byte for this long. There is no
	// limit on the whole, since a large backup over a poor link is slow but fine.
	stallTimeout = 30 * time.Second
)

// limited lets slots callers into next at once, and refuses the rest quickly.
type limited struct {
	slots   chan struct{}
	refusal string
}

func newLimit(n int, refusal string) limited { return limited{make(chan struct{}, n), refusal} }

func (l limited) wrap(next handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		select {
		case l.slots <- struct{}{}:
			defer func() { <-l.slots }()
			return next(w, r)
		default:
			return &api.Error{Code: api.CodeBusy, Message: l.refusal}
		}
	}
}

// hearOut reads the rest of a refused upload. A browser that is cut off while it sends shows a
// network error instead of the reason.
func hearOut(next handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		err := next(w, r)
		if err != nil && r.ContentLength <= photo.MaxBytes {
			_, _ = io.CopyN(io.Discard, r.Body, photo.MaxBytes) // Its end, or any error, is fine.
		}
		return err
	}
}

// withStallTimeout renews the connection's deadlines at each read and write.
func withStallTimeout(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		watched := *r
		if r.ContentLength != 0 {
			// This covers a body that net/http drains after a refusal, too.
			_ = control.SetReadDeadline(time.Now().Add(stallTimeout))
			watched.Body = &stallReader{ReadCloser: r.Body, control: control}
		}
		next.ServeHTTP(stallWriter{w, control}, &watched)
		_ = control.SetWriteDeadline(time.Now().Add(stallTimeout))
	})
}

type stallReader struct {
	io.ReadCloser
	control *http.ResponseController
	end     error
}

func (s *stallReader) Read(p []byte) (int, error) {
	// Past the body's end net/http reads on, to notice a peer that leaves. A deadline on that
	// read would cancel a request whose work takes long.
	if s.end != nil {
		return 0, s.end
	}
	_ = s.control.SetReadDeadline(time.Now().Add(stallTimeout))
	n, err := s.ReadCloser.Read(p)
	s.end = err
	return n, err
}

type stallWriter struct {
	http.ResponseWriter
	control *http.ResponseController
}

func (s stallWriter) Write(p []byte) (int, error) {
	_ = s.control.SetWriteDeadline(time.Now().Add(stallTimeout))
	return s.ResponseWriter.Write(p)
}

// Unwrap lets [http.ResponseController] flush.
func (s stallWriter) Unwrap() http.ResponseWriter { return s.ResponseWriter }
